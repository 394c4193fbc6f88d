import { Decimal } from 'decimal.js';
import type { Json } from '../../base/json.js';
import { isSafeNumber } from '../../base/parse-json.js';
import { OperandError } from './operand-error.js';
import { toHalfWidth } from './text.js';
import { kindOf } from './wording.js';

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '%';

/** Arithmetic is decimal, so that sums of money come out as they do on paper. */
const Exact = Decimal.clone({ precision: 40, rounding: Decimal.ROUND_HALF_UP });
const METHODS = { '+': 'plus', '-': 'minus', '*': 'times', '/': 'dividedBy', '%': 'modulo' } as const;
const NUMERAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,9})?$/;
const LONGEST_NUMERAL = 400;

function numeralIn(text: string): string | undefined {
  if (text.length > LONGEST_NUMERAL) return undefined;
  const numeral = toHalfWidth(text.trim());
  return NUMERAL.test(numeral) ? numeral : undefined;
}

/** The double closest to numeric text. Good for comparing, which stores nothing. */
export function approximateNumber(text: string): number | undefined {
  const numeral = numeralIn(text);
  return numeral === undefined ? undefined : Number(numeral);
}

/** The number that text spells, unless holding it would lose a digit. */
export function exactNumber(text: string): number | undefined {
  const numeral = numeralIn(text);
  if (numeral === undefined) return undefined;
  const number = Number(numeral);
  const exact = isSafeNumber(number) && (String(number) === numeral || new Exact(numeral).equals(number));
  return exact ? number || 0 : undefined;
}

/** A number or numeric text, as an operand of `user`. */
export function toNumber(value: Json, user: string): number {
  const number = typeof value === 'string' ? approximateNumber(value) : value;
  if (typeof number === 'number') return inRange(number);
  throw new OperandError(
    `${user} needs a number, and got ${typeof value === 'string' ? 'text that is not a number' : kindOf(value)}`,
    value === null ? 'Give a missing value a default, as in coalesce($.amount, 0).' : undefined,
  );
}

export function calculate(operator: ArithmeticOperator, left: number, right: number): number {
  if (right === 0 && (operator === '/' || operator === '%')) {
    throw new OperandError('it divides by zero', 'Test the divisor first, as in $.count == 0 ? 0 : $.total / $.count.');
  }
  if (operator === '+' && Number.isInteger(left) && Number.isInteger(right)) return inRange(left + right);
  return inRange(new Exact(left)[METHODS[operator]](right).toNumber());
}

/** Halves go away from zero. Negative `places` round to tens, hundreds and so on. */
export function round(number: number, places: number): number {
  if (!Number.isInteger(places) || Math.abs(places) > 20) {
    throw new OperandError('round needs a whole number of places from -20 to 20');
  }
  return inRange(new Exact(number).toNearest(`1e${-places}`).toNumber());
}

function inRange(number: number): number {
  // JSON has no negative zero.
  if (isSafeNumber(number)) return number || 0;
  throw new OperandError(
    'a number in it is too large to hold exactly',
    'Keep long ids as text, and do no sums on them.',
  );
}
