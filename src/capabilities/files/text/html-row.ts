import type { DomNode, FormatCallback } from 'html-to-text';

/** Merged cells are followed this far, so that a small page cannot ask for millions of empty ones. */
const COLUMNS = 100;

/** For each part of a table, how many more rows each column is filled for. */
const filled = new WeakMap<DomNode, number[]>();

/**
 * One line, in which a merged cell leaves empty ones so that the others stay under their headings. The library's own
 * tables are padded and wrapped for the eye, which splits a cell's sentences.
 */
export const row: FormatCallback = (element, walk, builder) => {
  const part = element.parent ?? element;
  const rowsLeft = (filled.get(part) ?? []).map((rows) => rows - 1);
  filled.set(part, rowsLeft);
  const cells = cellsOf(element);
  let column = 0;
  let written = 0;

  builder.openBlock({ leadingLineBreaks: 1 });
  for (const cell of cells) {
    while ((rowsLeft[column] ?? 0) > 0) column++;
    if (column > written) builder.addInline(' | '.repeat(column - written));
    walk([cell], builder);
    written = column;
    const end = Math.min(column + spanOf(cell, 'colspan'), COLUMNS);
    for (let at = column; at < end; at++) rowsLeft[at] = spanOf(cell, 'rowspan');
    column++;
  }
  // A row that only lays out a page keeps its paragraphs and the tables within it.
  const isData = cells.length > 1 && !holdsTable(element);
  builder.closeBlock({
    trailingLineBreaks: 1,
    blockTransform: isData ? (text) => text.replace(/\s+/g, ' ') : undefined,
  });
};

/** Old pages wrap cells in a form. */
function cellsOf(element: DomNode): DomNode[] {
  return tagsIn(element).flatMap((child) => (child.name === 'td' || child.name === 'th' ? [child] : cellsOf(child)));
}

function spanOf({ attribs }: DomNode, name: 'colspan' | 'rowspan'): number {
  return Math.max(1, Number.parseInt((attribs as Record<string, string>)[name] ?? '', 10) || 1);
}

function holdsTable(element: DomNode): boolean {
  return tagsIn(element).some((child) => child.name === 'table' || holdsTable(child));
}

function tagsIn({ children }: DomNode): DomNode[] {
  return children.filter(({ type }) => type === 'tag');
}
