import readWorkbook from 'read-excel-file/node';
import type { Document } from './document.js';
import { parseOffice } from './office.js';

/** Excel keeps 15 digits. Any further ones are noise, as in 0.30000000000000004. */
const numbers = new Intl.NumberFormat('en', { maximumSignificantDigits: 15, useGrouping: false });

/** Each sheet is a heading, then its rows as CSV. */
export async function readXlsx(document: Document): Promise<string> {
  const sheets = await parseOffice(document, 'XLSX', (archive) => readWorkbook(archive), errorsAsText);
  return sheets
    .map(({ sheet, data }) => {
      const rows = data.filter((row) => row.some((cell) => cell !== null));
      return [`# ${sheet}`, ...rows.map((row) => row.map(printCell).join(','))].join('\n');
    })
    .join('\n\n');
}

/** The library reads a cell such as #DIV/0! as empty, which would hide that a value is missing. */
function errorsAsText(part: Uint8Array): Uint8Array {
  const xml = Buffer.from(part).toString('latin1');
  return Buffer.from(xml.replace(/(<(?:\w+:)?c\s[^<>]*?)\bt="e"/g, '$1t="str"'), 'latin1');
}

function printCell(cell: unknown): string {
  if (cell instanceof Date) return printDate(cell);
  if (typeof cell === 'number') return Number.isSafeInteger(cell) ? String(cell) : numbers.format(cell);
  if (typeof cell === 'boolean') return String(cell);
  if (typeof cell !== 'string') return '';
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/** A cell has no time zone, and holds its time as an inexact fraction of a day. A time alone is one of day zero. */
function printDate(date: Date): string {
  const iso = new Date(Math.round(date.getTime() / 1000) * 1000).toJSON() ?? '';
  const [day, time] = [iso.slice(0, 10), iso.slice(11, 19)];
  if (day === '1899-12-30') return time;
  return time === '00:00:00' ? day : `${day} ${time}`.trim();
}
