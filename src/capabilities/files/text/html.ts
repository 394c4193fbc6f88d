import { type FormatCallback, compile } from 'html-to-text';
import { unreadable } from './document.js';
import { row } from './html-row.js';

const line = { leadingLineBreaks: 1, trailingLineBreaks: 1 };

const words: FormatCallback = ({ children }, walk, builder) => {
  walk(children, builder);
  builder.addInline(' ');
};

/** Without a mark, ten squared would read as 102. */
const raised: FormatCallback = ({ children }, walk, builder) => {
  if (/^\s*[-−+]?\d/.test(children[0]?.data ?? '')) builder.addInline('^');
  walk(children, builder);
};

const BLOCKS = 'address caption center dd details dt fieldset figcaption figure legend option summary title'.split(' ');
const UNSEEN = [
  'img',
  'svg',
  'template',
  'rp',
  'rt',
  '[hidden]',
  '[style*="display:none"i]',
  '[style*="display: none"i]',
];

const convert = compile({
  wordwrap: false,
  limits: { maxInputLength: Infinity },
  formatters: { raised, row, words },
  selectors: [
    { selector: 'a', options: { ignoreHref: true } },
    { selector: 'tr', format: 'row' },
    { selector: 'sup', format: 'raised' },
    ...['td > p', 'th > p'].map((selector) => ({ selector, format: 'words' })),
    ...BLOCKS.map((selector) => ({ selector, format: 'block', options: line })),
    ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
    ...UNSEEN.map((selector) => ({ selector, format: 'skip' })),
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
