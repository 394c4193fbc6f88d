import { format, isDateFormat, isValidFormat, tokenize } from 'numfmt';
import { elementsOf } from './xml-elements.js';

/** Excel keeps 15 digits. Any further ones are noise, as in 0.30000000000000004. */
const plain = new Intl.NumberFormat('en', { maximumSignificantDigits: 15, useGrouping: false });

/** What a format such as 00000 or "INV-"000-00 is made of. */
const IN_A_CODE = new Set(['ZERO', 'STRING', 'ESCAPED', 'CHAR', 'MINUS', 'PLUS', 'PAREN', 'SPACE']);

const DAYS_FROM_1900_TO_1904 = 1462;

export type PrintNumber = (number: number) => string;

export const printPlain: PrintNumber = (number) =>
  Number.isSafeInteger(number) ? String(number) : plain.format(number);

/** Only a cell's style tells that its number is a date, a time, a duration or a code with leading zeros. */
export function printersByStyle(styles: string, workbook: string): PrintNumber[] {
  const date1904 = elementsOf(workbook, 'workbookPr', 'workbook')[0]?.date1904;
  const epoch = date1904 === '1' || date1904 === 'true' ? DAYS_FROM_1900_TO_1904 : 0;
  // A cell has no time zone, and a time alone is one of day zero.
  const printDate = (days: number, seconds: string) =>
    days >= 0 && days < 1
      ? format(`hh:mm:${seconds}`, days)
      : format(`yyyy-mm-dd hh:mm:${seconds}`, days + epoch).replace(/ 00:00:00$/, '');

  function printerOf(pattern: string): PrintNumber {
    if (!isValidFormat(pattern)) return printPlain;
    const tokens = tokenize(pattern).map(({ type }) => type);
    const seconds = /s\.0/i.test(pattern) ? 'ss.000' : 'ss';
    if (tokens.includes('DURATION')) return (days) => format(`[hh]:mm:${seconds}`, days);
    if (isDateFormat(pattern)) return (days) => printDate(days, seconds);
    const isCode = tokens.filter((type) => type === 'ZERO').length > 1 && tokens.every((type) => IN_A_CODE.has(type));
    if (!isCode) return printPlain;
    return (number) => (Number.isSafeInteger(number) && number >= 0 ? format(pattern, number) : printPlain(number));
  }

  const patterns = new Map(elementsOf(styles, 'numFmt', 'numFmts').map((one) => [one.numFmtId, one.formatCode]));
  return elementsOf(styles, 'xf', 'cellXfs').map(({ numFmtId }) =>
    printerOf(patterns.get(numFmtId) ?? builtIn(Number(numFmtId))),
  );
}

/** A workbook names these formats by their numbers alone. All that matters of each is its kind. */
function builtIn(id: number): string {
  if (id === 46 || id === 79) return '[h]:mm:ss';
  if (id === 47 || id === 80) return 'mm:ss.0';
  const within = (first: number, last: number) => id >= first && id <= last;
  const isAsianDate = within(27, 36) || within(50, 58) || within(71, 81);
  return within(14, 22) || id === 45 || isAsianDate ? 'yyyy-mm-dd' : 'General';
}
