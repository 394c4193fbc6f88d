import { type Context, type FilterImplOptions, Liquid, filters, toValue } from 'liquidjs';
import { measureJson } from '../../base/json-size.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { parseWrittenDate } from './dates.js';
import { functions } from './functions.js';
import { type ArithmeticOperator, calculate, toNumber } from './numbers.js';
import { checkBytes, checkTextLength, print } from './text.js';

type Filter = Extract<FilterImplOptions, (...args: never[]) => unknown>;

/** What one rendering keeps in Liquid's register `weft`. */
export interface Rendering {
  limits: Limits;
  printed: number;
}

/** They are given objects and lists as JSON, where Liquid would give them `[object Object]`. */
const TEXT_FILTERS = `append prepend capitalize downcase upcase strip lstrip rstrip squish strip_html strip_newlines
  newline_to_br normalize_whitespace number_of_words remove remove_first remove_last replace replace_first replace_last
  split truncate truncatewords escape escape_once xml_escape url_encode url_decode slugify base64_encode base64_decode`;

/**
 * Left out are `where_exp` and its like, which evaluate text; `push` and `group_by`, with which a loop doubles a value
 * at no cost in memory; `sample`, which is random; and `raw`, which would skip our printing.
 */
const PLAIN_FILTERS = `default size first last slice reverse sort sort_natural uniq compact map where reject
  find find_index has abs ceil floor round at_least at_most`;

const ARITHMETIC: Record<string, ArithmeticOperator> = {
  plus: '+',
  minus: '-',
  times: '*',
  divided_by: '/',
  modulo: '%',
};

/** `JSON.stringify` indents by no more. */
const WIDEST_INDENT = 10;

const builtIn = (name: string) => filters[name] as Filter;
const names = (list: string) => list.split(/\s+/);
const toJson = (value: unknown) => (toValue(value) ?? null) as Json;
const renderingOf = (context: Context) => context.getRegister<Rendering>('weft');
const printIn = (context: Context, value: unknown) => print(toJson(value), renderingOf(context).limits);

export const liquid = new Liquid({
  ownPropertyOnly: true,
  strictFilters: true,
  templates: {},
  timezoneOffset: 0,
  locale: 'en-US',
  outputEscape(this: { context: Context }, value: unknown) {
    const text = printIn(this.context, value);
    const rendering = renderingOf(this.context);
    checkTextLength((rendering.printed += text.length), rendering.limits);
    return text;
  },
});

for (const tag of ['include', 'render', 'layout', 'block']) delete liquid.tags[tag];
for (const name of Object.keys(liquid.filters)) if (!names(PLAIN_FILTERS).includes(name)) delete liquid.filters[name];

for (const name of names(TEXT_FILTERS)) {
  liquid.registerFilter(name, function (value: unknown, ...args: unknown[]): unknown {
    const printed = args.map((argument) => (typeof argument === 'object' ? printIn(this.context, argument) : argument));
    return builtIn(name).call(this, printIn(this.context, value), ...printed);
  });
}

// Decimal, like the arithmetic of expressions. As elsewhere in Liquid, a missing operand is 0.
for (const [name, operator] of Object.entries(ARITHMETIC)) {
  liquid.registerFilter(name, (left: unknown, right: unknown) =>
    calculate(operator, toNumber(toJson(left) ?? 0, name), toNumber(toJson(right) ?? 0, name)),
  );
}

liquid.registerFilter('sum', function* (list: unknown, property: unknown): Generator<unknown, Json, unknown[]> {
  const items = property === undefined ? [list].flat() : yield builtIn('map').call(this, list, property);
  return functions.sum.call([items.map(toJson)], renderingOf(this.context).limits);
});

liquid.registerFilter('join', function (list: unknown, separator: unknown): unknown {
  const items = [list].flat().map((item) => printIn(this.context, item));
  return builtIn('join').call(this, items, separator);
});

/** Of the lists that `concat` has made, so that a loop which adds to one does not measure all its items in each pass. */
const bytesOfLists = new WeakMap<Json[], number>();

function bytesOf(value: Json): number {
  return (Array.isArray(value) ? bytesOfLists.get(value) : undefined) ?? measureJson(value).bytes;
}

// Liquid counts only the items, so a loop could fill a list with a million copies of a large value.
liquid.registerFilter('concat', function (list: unknown, more: unknown): unknown {
  const bytes = bytesOf(toJson(list)) + bytesOf(toJson(more));
  checkBytes(bytes, 'The list that concat makes', renderingOf(this.context).limits);
  const joined = builtIn('concat').call(this, list, more) as Json[];
  bytesOfLists.set(joined, bytes);
  return joined;
});

// Liquid counts the memory of JSON without its indentation, which in a deep value is nearly all of it.
liquid.registerFilter('json', function (value: unknown, indent: unknown): unknown {
  const width = Math.min(typeof indent === 'string' ? indent.length : Number(indent), WIDEST_INDENT);
  if (width > 0) this.context.memoryLimit.use(width * countIndents(value, 1));
  return builtIn('json').call(this, value, indent);
});

function countIndents(value: unknown, level: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  return Object.values(value).reduce<number>((count, part) => count + level + countIndents(part, level + 1), 0);
}

// Liquid gives text to `new Date`, which reads it in the worker's own zone and guesses a missing year.
liquid.registerFilter('date', function (value: unknown, ...args: unknown[]): unknown {
  if (typeof value !== 'string' || /^(\d+|now|today)$/.test(value)) return builtIn('date').call(this, value, ...args);
  this.context.memoryLimit.use(value.length);
  const instant = parseWrittenDate(value);
  return instant === undefined ? value : builtIn('date').call(this, new Date(instant), ...args);
});
