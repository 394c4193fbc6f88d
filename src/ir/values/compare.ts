import { type Json, isJsonObject, own } from '../../base/json.js';
import { parseDate } from './dates.js';
import { approximateNumber, exactNumber } from './numbers.js';
import { OperandError } from './operand-error.js';
import { kindOf } from './wording.js';

type Sameness = (left: Json, right: Json) => boolean;

/** Equal item by item and key by key, in any order of keys. Node's `isDeepStrictEqual` would tell 0 from -0. */
export function deepEquals(left: Json, right: Json, sameScalar?: Sameness): boolean {
  if (left === right) return true;
  const same = (one: Json, other: Json | undefined) => other !== undefined && deepEquals(one, other, sameScalar);
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => same(item, right[index]));
  }
  if (isJsonObject(left) && isJsonObject(right)) {
    const entries = Object.entries(left);
    return entries.length === Object.keys(right).length && entries.every(([key, item]) => same(item, own(right, key)));
  }
  return sameScalar?.(left, right) ?? false;
}

/** The `==` of expressions. Two texts are never read as numbers, since "007" and "7" may be different ids. */
export function equals(left: Json, right: Json): boolean {
  return deepEquals(left, right, sameNumber);
}

function sameNumber(left: Json, right: Json): boolean {
  if (typeof left === 'string' && typeof right === 'number') return approximateNumber(left) === right;
  return typeof left === 'number' && typeof right === 'string' && approximateNumber(right) === left;
}

/** Negative where `left` comes first. Against null it is NaN, which makes every ordering false. */
export function order(left: Json, right: Json): number {
  if (left === null || right === null) return NaN;
  if (typeof left === 'string' && typeof right === 'string') return orderTexts(left, right);
  const [first, second] = [left, right].map((side) => (typeof side === 'string' ? approximateNumber(side) : side));
  if (typeof first === 'number' && typeof second === 'number') return first - second;
  const describe = (side: Json) =>
    typeof side === 'string' && approximateNumber(side) === undefined ? 'text that is not a number' : kindOf(side);
  throw new OperandError(`it cannot order ${describe(left)} against ${describe(right)}`);
}

function orderTexts(left: string, right: string): number {
  const [first, second] = [approximateNumber(left), approximateNumber(right)];
  if (first !== undefined && second !== undefined) {
    // Long ids that round to one double are told apart by their digits, below.
    if (first !== second || exactNumber(left) !== undefined) return first - second;
  }
  const [from, to] = [parseDate(left), parseDate(right)];
  if (from !== undefined && to !== undefined) return from - to;
  return left < right ? -1 : Number(left > right);
}
