import { strFromU8, strToU8 } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { mapValues } from '../../../base/json.js';
import { type Document, outOfMemory } from './document.js';
import { type Parts, archiveOf, parseOffice } from './office.js';
import { closeUpRows, countGridCells } from './xlsx-grid.js';
import { type PrintNumber, printPlain, printersByStyle } from './xlsx-numbers.js';
import { elementsOf } from './xml-elements.js';

/** A cell's prefix, attributes, formula and value. Those with inline text do not match. */
const CELL =
  /<(\w+:|)c(\s[^<>]*)>\s*(?:<\1f\b[^<>]*(?:\/>|>([^<]*)<\/\1f>)\s*)?(?:<\1v\b[^<>]*(?:\/>|>([^<]*)<\/\1v>)\s*)?<\/\1c>/g;

/** A slot in a list that has grown by steps, and the comma that is printed for it. */
const MEMORY_PER_CELL = 16;
const STRAY_CELLS = 'Delete any stray cells far to the right of the data, or split it into smaller files.';

/** Each sheet is a heading, then its rows as CSV. */
export function readXlsx(document: Document): Promise<string> {
  return parseOffice(document, 'XLSX', async (parts) => {
    const workbook = textOf(parts, 'xl/workbook.xml');
    const printers = printersByStyle(stylesOf(parts), workbook);
    let cellsLeft = document.limits.documentMemoryBytes / MEMORY_PER_CELL;
    const amended = mapValues(parts, (part) => {
      if (!Buffer.from(part.buffer, part.byteOffset, part.length).includes('sheetData')) return part;
      const sheet = strFromU8(part);
      if ((cellsLeft -= countGridCells(sheet)) < 0) throw outOfMemory(document.limits, STRAY_CELLS);
      return spellOutSheet(closeUpRows(sheet), printers);
    });
    const hidden = new Set(
      elementsOf(workbook, 'sheet', 'sheets').flatMap(({ name, state }) => (/hidden/i.test(state ?? '') ? [name] : [])),
    );
    const sheets = await readWorkbook(archiveOf(amended));
    return (
      sheets
        // A sheet that is a chart has no data, whatever the library's types say.
        .filter(({ data }) => Array.isArray(data))
        .map(({ sheet, data }) => printSheet(hidden.has(sheet) ? `${sheet} (hidden)` : sheet, data))
        .join('\n\n')
    );
  });
}

function textOf(parts: Parts, name: string): string {
  return strFromU8(parts[name] ?? new Uint8Array());
}

function stylesOf(parts: Parts): string {
  const links = elementsOf(textOf(parts, 'xl/_rels/workbook.xml.rels'), 'Relationship', 'Relationships');
  const target = links.find(({ Type }) => Type?.endsWith('/styles'))?.Target ?? 'styles.xml';
  return textOf(parts, target.startsWith('/') ? target.slice(1) : `xl/${target}`);
}

/** Row by row, since `replace` holds all of its matches at once. */
function spellOutSheet(sheet: string, printers: PrintNumber[]): Uint8Array {
  const rows = sheet.split('row>');
  return strToU8(rows.map((row) => spellOutCells(row, printers)).join('row>'));
}

/**
 * Turns numbers into text, since the library does not tell their formats. Also errors such as #DIV/0! and formulas that
 * were never calculated, which it reads as empty, hiding that a value is missing.
 */
function spellOutCells(row: string, printers: PrintNumber[]): string {
  return row.replace(CELL, (cell, prefix: string, attributes: string, formula?: string, value?: string) => {
    const type = /\st=["'](\w+)/.exec(attributes)?.[1] ?? 'n';
    const print = printers[Number(/\ss=["'](\d+)/.exec(attributes)?.[1] ?? 0)] ?? printPlain;
    const asText = (xml: string) =>
      `<${prefix}c t="str"${attributes.replace(/\st=\S+/, '')}><${prefix}v>${xml}</${prefix}v></${prefix}c>`;

    if (!value) return formula && type === 'n' ? asText(`=${formula}`) : cell;
    if (type === 'e') return asText(value);
    // The library would take this for the server's time zone.
    if (type === 'd') return asText(value.replace('T', ' ').replace(/( 00:00:00)?(\.0+)?Z?$/, ''));
    if (type !== 'n') return cell;
    return asText(print(Number(value)).replaceAll('&', '&amp;').replaceAll('<', '&lt;'));
  });
}

function printSheet(name: string, rows: unknown[][]): string {
  const filled = rows.filter((row) => row.some((cell) => cell !== null));
  return [`# ${name}`, ...filled.map((row) => row.map(printCell).join(','))].join('\n');
}

function printCell(cell: unknown): string {
  if (cell instanceof Date) return cell.toJSON();
  if (typeof cell === 'boolean' || typeof cell === 'number') return String(cell);
  if (typeof cell !== 'string') return '';
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
