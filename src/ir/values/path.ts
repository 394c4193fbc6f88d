import { JSONPathNode, type JSONPathQuery, jsonpath } from 'json-p3';
import { StepError } from '../../base/errors.js';
import { measureJson } from '../../base/json-size.js';
import { type Json, type JsonObject, isJsonObject, own } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { deepEquals } from './compare.js';
import { type Key, type Path, isDescendant } from './path-syntax.js';
import { compilePattern } from './pattern.js';
import { countCharacters } from './text.js';
import { shorten } from './wording.js';

// json-p3 parses paths and applies their selectors. The walk is ours because its own cannot be given a budget,
// overflows the stack on a long list, and takes the `$` of a nested filter for the outer filter's `@`.

const { expressions, selectors } = jsonpath;
type Filter = jsonpath.expressions.FilterExpression;

/** Of two texts that are compared. */
const CHARACTERS_PER_STEP = 64;
/** Of a value that may have been picked before. */
const BYTES_PER_STEP = 8;

interface Walk {
  root: Json;
  /** A few characters, such as `$..*..*..*`, can ask for more work than there is time for. */
  spend: (steps: number) => void;
  /** A filter's `$` queries give the same for every item. */
  fromRoot: Map<JSONPathQuery, Json[]>;
}

/** A singular path gives its value or null, and any other a list. */
export function evaluatePath(path: Path, root: Json, limits: Limits): Json {
  if (path.singular) return path.keys.reduce(step, root);

  let budget = limits.valueBytes;
  const spend = (steps: number) => {
    if ((budget -= steps) >= 0) return;
    throw new StepError(
      'LIMIT_EXCEEDED',
      `The path ${shorten(path.source)} takes more than the limit of ${limits.valueBytes} steps (WEFT_LIMIT_VALUE_BYTES).`,
      {
        hint: 'Name the fields that lead to the data, and use fewer .. steps and nested filters.',
      },
    );
  };
  return select(path.query, root, { root, spend, fromRoot: new Map() });
}

function step(value: Json, key: Key): Json {
  if (typeof key === 'number') return Array.isArray(value) ? (value.at(key) ?? null) : null;
  return isJsonObject(value) ? (own(value, key) ?? null) : null;
}

function select(query: JSONPathQuery, start: Json, walk: Walk): Json[] {
  let values = [start];
  for (const segment of query.segments) {
    const found: Json[] = [];
    const visit = (value: Json) => {
      for (const selector of segment.selectors) for (const child of pick(selector, value, walk)) found.push(child);
      if (isDescendant(segment)) childrenOf(value).forEach(visit);
    };
    values.forEach(visit);
    // Only several selectors can pick one value twice, and [0,0][0,0]… doubles it each time at no other cost.
    if (segment.selectors.length > 1)
      for (const value of found) walk.spend(Math.floor(measureJson(value).bytes / BYTES_PER_STEP));
    values = found;
  }
  return values;
}

function pick(selector: jsonpath.JSONPathSelector, value: Json, walk: Walk): Json[] {
  const picked =
    selector instanceof selectors.FilterSelector
      ? childrenOf(value).filter((child) => holds(selector.expression, child, walk))
      : selector.resolve(new JSONPathNode(value, [], walk.root)).map((node) => node.value as Json);
  walk.spend(1 + picked.length);
  return picked;
}

function childrenOf(value: Json): Json[] {
  return Array.isArray(value) ? value : isJsonObject(value) ? Object.values(value) : [];
}

function holds(filter: Filter, current: Json, walk: Walk): boolean {
  walk.spend(1);
  if (filter instanceof expressions.LogicalExpression) return holds(filter.expression, current, walk);
  if (filter instanceof expressions.PrefixExpression) return !holds(filter.right, current, walk);
  if (filter instanceof expressions.InfixExpression) {
    const { operator, left, right } = filter;
    if (operator === '&&') return holds(left, current, walk) && holds(right, current, walk);
    if (operator === '||') return holds(left, current, walk) || holds(right, current, walk);
    return compare(operandOf(left, current, walk), operator, operandOf(right, current, walk), walk);
  }
  if (filter instanceof expressions.FunctionExtension) {
    const [text, source] = filter.args.map((argument) => operandOf(argument, current, walk));
    if (typeof text !== 'string' || typeof source !== 'string') return false;
    const pattern = compilePattern(source, walk.spend);
    if (!pattern) return false;
    walk.spend(text.length * Math.ceil(pattern.programSize() / 32));
    return filter.name === 'match' ? pattern.testExact(text) : pattern.test(text);
  }
  return valuesOf(filter, current, walk).length > 0;
}

function compare(left: Json | undefined, operator: string, right: Json | undefined, walk: Walk): boolean {
  if (typeof left === 'string' && typeof right === 'string')
    walk.spend(Math.floor(Math.min(left.length, right.length) / CHARACTERS_PER_STEP));
  if (!isContainer(left) || !isContainer(right)) return expressions.compare(left, operator, right);
  walk.spend(measureJson(left).bytes + measureJson(right).bytes);
  return operator === '!=' ? !deepEquals(left, right) : operator.endsWith('=') && deepEquals(left, right);
}

function isContainer(value: Json | undefined): value is Json[] | JsonObject {
  return typeof value === 'object' && value !== null;
}

/** Undefined where there is no value, which is not the same as null here. */
function operandOf(filter: Filter, current: Json, walk: Walk): Json | undefined {
  if (filter instanceof expressions.NullLiteral) return null;
  if ('value' in filter) return filter.value as Json;
  if (!(filter instanceof expressions.FunctionExtension)) return onlyOf(valuesOf(filter, current, walk));

  const argument = filter.args[0] as Filter;
  if (filter.name === 'count') return valuesOf(argument, current, walk).length;
  if (filter.name === 'value') return onlyOf(valuesOf(argument, current, walk));
  const measured = operandOf(argument, current, walk);
  if (typeof measured !== 'string' && !isContainer(measured)) return undefined;
  const length = typeof measured === 'string' ? countCharacters(measured) : childrenOf(measured).length;
  walk.spend(length);
  return length;
}

function valuesOf(filter: Filter, current: Json, walk: Walk): Json[] {
  if (filter instanceof expressions.RelativeQuery) return select(filter.path, current, walk);
  if (!(filter instanceof expressions.RootQuery)) return [];
  const values = walk.fromRoot.get(filter.path) ?? select(filter.path, walk.root, walk);
  walk.fromRoot.set(filter.path, values);
  return values;
}

function onlyOf(values: Json[]): Json | undefined {
  return values.length === 1 ? values[0] : undefined;
}
