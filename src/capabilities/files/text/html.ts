import { type FormatCallback, compile } from 'html-to-text';
import { unreadable } from './document.js';

const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

/** The library's own tables are padded and wrapped for the eye, which splits a cell's sentences. */
const row: FormatCallback = ({ children }, walk, builder) => {
  builder.openBlock(line);
  for (const [index, cell] of children.filter(({ name }) => name === 'td' || name === 'th').entries()) {
    if (index > 0) builder.addInline(' | ');
    walk(cell.children, builder);
  }
  builder.closeBlock(line);
};

const words: FormatCallback = ({ children }, walk, builder) => {
  walk(children, builder);
  builder.addInline(' ');
};

const convert = compile({
  wordwrap: false,
  limits: { maxInputLength: Infinity },
  formatters: { row, words },
  selectors: [
    { selector: 'a', options: { ignoreHref: true } },
    { selector: 'tr', format: 'row' },
    ...['td > p', 'th > p'].map((selector) => ({ selector, format: 'words' })),
    ...['caption', 'dd', 'dt', 'figcaption', 'title'].map((selector) => ({ selector, format: 'block', options: line })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...['img', 'svg', 'template'].map((selector) => ({ selector, format: 'skip' })),
  ],
});

export function readHtml(html: string): string {
  try {
    return convert(html).trim();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw unreadable('has elements that are nested too deeply', 'Save it again, or as PDF.');
  }
}
