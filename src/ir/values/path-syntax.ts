import { JSONPathError, type JSONPathQuery, TokenKind, compile, jsonpath } from 'json-p3';
import type { Limits } from '../../base/limits.js';
import { InvalidSyntax, MAX_NESTING, QUOTED, cachedParser, nestedTooDeeply, refuseLookalikes } from './syntax.js';
import { shorten } from './wording.js';

const { FilterSelector, IndexSelector, NameSelector } = jsonpath.selectors;
const { FilterQuery, FunctionExtension, InfixExpression, LogicalExpression, PrefixExpression, RootQuery } =
  jsonpath.expressions;

export type Key = string | number;

export interface Path {
  /** As it was written. */
  source: string;
  /** Whether it gives one value rather than a list. */
  singular: boolean;
  /** The names and indexes that it starts with: all of its steps, if it is singular. */
  keys: Key[];
  /** The same for each part of the root that it or its filters look at. No keys stand for the whole root. */
  reaches: Key[][];
  query: JSONPathQuery;
}

export function isPath(text: string): boolean {
  return text === '$' || text.startsWith('$.') || text.startsWith('$[');
}

export function parsePath(source: string, limits: Limits): Path {
  return parseCached(source, limits);
}

const parseCached = cachedParser('PATH_INVALID', readPath);

export function readPath(source: string): Path {
  // A name may hold any sign outside ASCII, so `[?@.a＞1]` would pass as a test for a field called `a＞1`.
  const unquoted = source.replace(QUOTED, '');
  refuseLookalikes('PATH_INVALID', unquoted.slice(unquoted.indexOf('[') + 1 || Infinity, unquoted.lastIndexOf(']')));

  const query = compileQuery(source);
  const reaches = [query, ...rootQueriesIn(query, 0)].flatMap(reachesOf);
  return { source, singular: query.singularQuery(), keys: leadingKeys(query.segments), reaches, query };
}

export function isDescendant(segment: jsonpath.JSONPathSegment): boolean {
  return segment.token.kind === TokenKind.DDOT;
}

const STRING_OR_SMALL_NUMBER = new RegExp(
  `${QUOTED.source}|(?<=[\\s?(,<>=&|])0(?=[.eE])(?:\\.(\\d+))?(?:[eE]([+-]?\\d+))?`,
  'gs',
);

/** json-p3 2.3 takes the zero of `0.25` for a leading zero and refuses it, so it is given `25e-2`. */
function respell(written: string, fraction: string | undefined, exponent: string | undefined): string {
  if (fraction === undefined && exponent === undefined) return written;
  const digits = fraction?.replace(/^0+/, '');
  return digits ? `${digits}e${Number(exponent ?? 0) - (fraction?.length ?? 0)}` : '0';
}

function compileQuery(source: string): JSONPathQuery {
  try {
    return compile(source.replace(STRING_OR_SMALL_NUMBER, respell));
  } catch (error) {
    if (error instanceof RangeError) throw nestedTooDeeply('PATH_INVALID');
    if (!(error instanceof JSONPathError)) throw error;
    throw new InvalidSyntax(
      'PATH_INVALID',
      `The path ${shorten(source)} cannot be read: ${error.message}.`,
      `A path looks like $.order.items[0].price or $['unit price']. To calculate, write { "$expr": "…" }; ` +
        `to put a field into text, {{ field }}; and for text that starts like a path, { "$literal": "…" }.`,
    );
  }
}

function keyOf(selector: jsonpath.JSONPathSelector): Key | undefined {
  if (selector instanceof NameSelector) return selector.name;
  return selector instanceof IndexSelector ? selector.index : undefined;
}

function leadingKeys(segments: jsonpath.JSONPathSegment[]): Key[] {
  const keys: Key[] = [];
  for (const segment of segments) {
    const [key, ...others] = segment.selectors.map(keyOf);
    if (key === undefined || others.length > 0 || isDescendant(segment)) break;
    keys.push(key);
  }
  return keys;
}

function reachesOf({ segments: [first, ...rest] }: JSONPathQuery): Key[][] {
  if (!first || isDescendant(first)) return [[]];
  return first.selectors.map(keyOf).map((key) => (key === undefined ? [] : [key, ...leadingKeys(rest)]));
}

function rootQueriesIn(query: JSONPathQuery, depth: number): JSONPathQuery[] {
  return query.segments
    .flatMap((segment) => segment.selectors)
    .flatMap((selector) => (selector instanceof FilterSelector ? rootQueriesOf(selector.expression, depth) : []));
}

function rootQueriesOf(filter: jsonpath.expressions.FilterExpression, depth: number): JSONPathQuery[] {
  if (depth > MAX_NESTING) throw nestedTooDeeply('PATH_INVALID');
  const within = (...parts: (typeof filter)[]) => parts.flatMap((part) => rootQueriesOf(part, depth + 1));
  if (filter instanceof LogicalExpression) return within(filter.expression);
  if (filter instanceof InfixExpression) {
    const sides = [filter.left, filter.right];
    const comparesTest = sides.some((side) => side instanceof InfixExpression || side instanceof PrefixExpression);
    if (filter.logical || !comparesTest) return within(...sides);
    // The RFC forbids this, and json-p3 lets it pass.
    throw new InvalidSyntax(
      'PATH_INVALID',
      'A filter in the path compares the outcome of another test.',
      'Join comparisons with &&, and negate one as in !(@.count == 1).',
    );
  }
  if (filter instanceof PrefixExpression) return within(filter.right);
  if (filter instanceof FunctionExtension) return within(...filter.args);
  if (!(filter instanceof FilterQuery)) return [];
  const nested = rootQueriesIn(filter.path, depth + 1);
  return filter instanceof RootQuery ? [filter.path, ...nested] : nested;
}
