import { type Json, isJsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { FieldType } from '../field.js';
import type { Budget } from './budget.js';
import { equals } from './compare.js';
import { addDays, daysBetween } from './dates.js';
import { calculate, round, toNumber } from './numbers.js';
import { OperandError } from './operand-error.js';
import { countCharacters, print } from './text.js';
import { kindOf } from './wording.js';

/** What an argument has to be. `numbers` is a number or a list of them, and `container` text, a list or an object. */
export type Parameter = 'any' | 'text' | 'number' | 'numbers' | 'date' | 'container';

export interface ExpressionFunction {
  usage: string;
  takes: Parameter[];
  /** The fewest and the most arguments, where that is not one for each of `takes`. The last parameter repeats. */
  arity?: [number, number];
  gives: FieldType;
  call(args: Json[], limits: Limits, budget?: Budget): Json;
}

const table = {
  len: { usage: 'len(value)', takes: ['container'], gives: 'integer', call: ([value = null]) => lengthOf(value) },
  contains: {
    usage: 'contains(whole, part)',
    takes: ['any', 'any'],
    gives: 'boolean',
    call([whole = null, part = null], _, budget) {
      if (Array.isArray(whole)) {
        return whole.some((item) => {
          // Comparing an object goes through all the keys of `part`.
          if (typeof item === 'object') budget?.spend(0);
          return equals(item, part);
        });
      }
      if (whole === null || part === null) return false;
      const sought = toText(part, 'contains');
      return isJsonObject(whole) ? Object.hasOwn(whole, sought) : toText(whole, 'contains').includes(sought);
    },
  },
  startsWith: textTest('startsWith', (text, part) => text.startsWith(part)),
  endsWith: textTest('endsWith', (text, part) => text.endsWith(part)),
  lower: textChange('lower', (text) => text.toLowerCase()),
  upper: textChange('upper', (text) => text.toUpperCase()),
  trim: textChange('trim', (text) => text.trim()),
  isEmpty: {
    usage: 'isEmpty(value)',
    takes: ['any'],
    gives: 'boolean',
    call: ([value = null]) => value === '' || (typeof value === 'object' && lengthOf(value) === 0),
  },
  number: {
    usage: 'number(value)',
    takes: ['number'],
    gives: 'number',
    call: ([value = null]) => (value === null ? null : toNumber(value, 'number')),
  },
  string: {
    usage: 'string(value)',
    takes: ['any'],
    gives: 'string',
    call: ([value = null], limits) => print(value, limits),
  },
  round: {
    usage: 'round(number) or round(number, places)',
    takes: ['number', 'number'],
    arity: [1, 2],
    gives: 'number',
    call: ([value = null, places = 0]) => round(toNumber(value, 'round'), toNumber(places, 'round')),
  },
  min: aggregate('min', null, Math.min),
  max: aggregate('max', null, Math.max),
  sum: aggregate('sum', 0, (total, number) => calculate('+', total, number)),
  coalesce: {
    usage: 'coalesce(value, fallback, …)',
    takes: ['any'],
    arity: [2, Infinity],
    gives: 'any',
    call: (args) => args.find((value) => value !== null) ?? null,
  },
  daysBetween: {
    usage: 'daysBetween(from, to)',
    takes: ['date', 'date'],
    gives: 'integer',
    call: ([from = null, to = null]) => daysBetween(from, to),
  },
  addDays: {
    usage: 'addDays(date, days)',
    takes: ['date', 'number'],
    gives: 'string',
    call: ([date = null, days = null]) => addDays(date, toNumber(days, 'addDays')),
  },
} satisfies Record<string, ExpressionFunction>;

export type FunctionName = keyof typeof table;
export const functions: Record<FunctionName, ExpressionFunction> = table;

export function isFunctionName(name: string): name is FunctionName {
  return Object.hasOwn(functions, name);
}

function textTest(name: string, test: (text: string, part: string) => boolean): ExpressionFunction {
  return {
    usage: `${name}(text, part)`,
    takes: ['text', 'text'],
    gives: 'boolean',
    call: ([text = null, part = null]) =>
      text !== null && part !== null && test(toText(text, name), toText(part, name)),
  };
}

function textChange(name: string, change: (text: string) => string): ExpressionFunction {
  return {
    usage: `${name}(text)`,
    takes: ['text'],
    gives: 'string',
    call: ([text = null]) => (text === null ? null : change(toText(text, name))),
  };
}

/** Nulls are left out, as a spreadsheet leaves out empty cells. */
function aggregate(name: string, ofNone: Json, combine: (left: number, right: number) => number): ExpressionFunction {
  return {
    usage: `${name}(list) or ${name}(number, number, …)`,
    takes: ['numbers'],
    arity: [1, Infinity],
    gives: 'number',
    call(args) {
      let result: number | undefined;
      for (const argument of args) {
        for (const item of Array.isArray(argument) ? argument : [argument]) {
          if (item !== null)
            result = result === undefined ? toNumber(item, name) : combine(result, toNumber(item, name));
        }
      }
      return result ?? ofNone;
    },
  };
}

function lengthOf(value: Json): number {
  if (value === null) return 0;
  if (typeof value === 'string') return countCharacters(value);
  if (typeof value === 'object') return Array.isArray(value) ? value.length : Object.keys(value).length;
  throw new OperandError(`len needs text, a list or an object, and got ${kindOf(value)}`);
}

function toText(value: Json, user: string): string {
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new OperandError(`${user} needs text, and got ${kindOf(value)}`);
}
