/** The start of a row, or a cell that is not empty, with its column. */
const ROW_OR_CELL = /<(?:\w+:)?(?:row[\s/>]|c\s(?:[^<>]*\s)?r=["']([A-Z]+)[^<>]*(?<!\/)>(?!\s*<\/))/g;
const ROW = /<((?:\w+:)?row)(?=[\s/>])[^<>]*?(\/?)>/g;

/** Numbers the rows afresh, since the library would fill in all those that lie between two. */
export function closeUpRows(sheet: string): string {
  let rows = 0;
  return sheet.replace(ROW, (_, name: string, closing: string) => `<${name} r="${++rows}"${closing}>`);
}

/** The cells that the library makes of a sheet whose rows are closed up: it pads every row to the widest. */
export function countGridCells(sheet: string): number {
  let rows = 0;
  let height = 0;
  let width = 0;
  for (const [, column] of sheet.matchAll(ROW_OR_CELL)) {
    if (column === undefined) rows++;
    else [height, width] = [rows, Math.max(width, numberOfColumn(column))];
  }
  return height * width;
}

function numberOfColumn(letters: string): number {
  let number = 0;
  for (const letter of letters) number = number * 26 + letter.charCodeAt(0) - 64;
  return number;
}
