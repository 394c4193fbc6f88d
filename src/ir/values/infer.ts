import { type Json, own } from '../../base/json.js';
import { nearest } from '../../base/nearest.js';
import type { Field, FieldType } from '../field.js';
import { describeField, propertiesOf, typeNames } from './coerce.js';
import { equals } from './compare.js';
import { parseDate } from './dates.js';
import { type Expression, isOrdering } from './expression-syntax.js';
import { type Parameter, functions } from './functions.js';
import { approximateNumber } from './numbers.js';
import type { Path } from './path-syntax.js';
import { listChoices, shorten, show } from './wording.js';

// The type of an expression is a `Field`: `any` where nothing is known, and an `enum` of one for a literal.

export interface Typing {
  root: Field;
  /** Called only for what can never work, whatever the data. */
  report: (message: string, hint: string) => void;
}

interface Operand {
  expression: Expression;
  type: Field;
}

const UNKNOWN: Field = { type: 'any' };
const NUMERIC: FieldType[] = ['number', 'integer'];

const NEEDS: Record<Exclude<Parameter, 'any'> | 'boolean' | 'orderable', [string, (type: Field) => boolean]> = {
  boolean: ['true or false', (type) => mayBe(type, 'boolean')],
  number: ['a number', mayBeNumber],
  numbers: ['numbers', (type) => mayBeNumber(type.type === 'array' ? (type.items ?? UNKNOWN) : type)],
  text: ['text', (type) => mayBe(type, 'string', ...NUMERIC)],
  orderable: ['numbers or text', (type) => mayBe(type, 'string', ...NUMERIC)],
  date: ['a date such as 2030-01-31', (type) => mayBeText(type, (text) => parseDate(text) !== undefined)],
  container: ['text, a list or an object', (type) => mayBe(type, 'string', 'array', 'object', 'file')],
};

export function inferType(expression: Expression, typing: Typing): Field {
  const operand = (part: Expression): Operand => ({ expression: part, type: inferType(part, typing) });
  switch (expression.kind) {
    case 'literal': {
      const { value } = expression;
      return value === null ? UNKNOWN : { type: typeof value as 'string' | 'number' | 'boolean', enum: [value] };
    }
    case 'path':
      return inferPath(expression.path, typing);
    case 'list':
      return { type: 'array', items: either(expression.items.map((item) => inferType(item, typing))) };
    case 'unary': {
      const type = expression.operator === '!' ? 'boolean' : 'number';
      need(type, operand(expression.operand), expression.operator, typing);
      return { type };
    }
    case 'binary':
      return inferBinary(expression.operator, operand(expression.left), operand(expression.right), typing);
    case 'conditional':
      need('boolean', operand(expression.test), '? :', typing);
      return either([inferType(expression.whenTrue, typing), inferType(expression.whenFalse, typing)]);
    case 'call': {
      const { takes, gives } = functions[expression.name];
      const args = expression.args.map(operand);
      args.forEach((argument, index) => need(takes[index] ?? takes[0] ?? 'any', argument, expression.name, typing));
      if (expression.name === 'contains') checkContains(args, typing);
      return expression.name === 'coalesce' ? either(args.map(({ type }) => type)) : { type: gives };
    }
  }
}

function inferPath(path: Path, { root, report }: Typing): Field {
  let field = root;
  for (const key of path.keys) {
    if (!(typeof key === 'number' ? mayBe(field, 'array') : mayBe(field, 'object', 'file'))) {
      const length = ['length', 'size', 'count'].includes(String(key));
      report(
        `${shorten(path.source)} never finds anything: it looks for ${show(key)} in ${typeNames[field.type]}.`,
        length ? 'Use len(…) in an expression.' : 'Use [0] or [*] on a list, and .name on an object.',
      );
      return UNKNOWN;
    }
    field = (typeof key === 'number' ? field.items : own(propertiesOf(field) ?? {}, key)) ?? UNKNOWN;
  }
  return path.singular ? field : { type: 'array' };
}

type Operator = Extract<Expression, { kind: 'binary' }>['operator'];

function inferBinary(operator: Operator, left: Operand, right: Operand, typing: Typing): Field {
  const needBoth = (kind: keyof typeof NEEDS) => [left, right].forEach((side) => need(kind, side, operator, typing));
  const hasNumber = NUMERIC.includes(left.type.type) || NUMERIC.includes(right.type.type);
  if (operator === '==' || operator === '!=') checkEquality(left, right, typing);
  else if (operator === '&&' || operator === '||') needBoth('boolean');
  else if (isOrdering(operator)) needBoth(hasNumber ? 'number' : 'orderable');
  else if (operator === '+' && !hasNumber) {
    needBoth('orderable');
    return mayBeNumber(left.type) && mayBeNumber(right.type) ? UNKNOWN : { type: 'string' };
  } else {
    needBoth('number');
    return { type: 'number' };
  }
  return { type: 'boolean' };
}

function need(kind: keyof typeof NEEDS | 'any', operand: Operand, user: string, { report }: Typing): void {
  if (kind === 'any') return;
  const [needed, fits] = NEEDS[kind];
  if (fits(operand.type)) return;
  const hint =
    kind === 'boolean'
      ? 'Compare the value, as in $.count > 0, or test it with isEmpty.'
      : user === '+'
        ? 'To join a number to text, write string(number).'
        : `Give it ${needed}, or change how the field is declared.`;
  report(`${user} needs ${needed} here, and gets ${describe(operand)}.`, hint);
}

function checkEquality(left: Operand, right: Operand, { report }: Typing): void {
  if (mayEqual(left.type, right.type)) return;
  // Two constants are someone switching a branch off on purpose.
  if (left.expression.kind === 'literal' && right.expression.kind === 'literal') return;
  const [subject, other] = left.expression.kind === 'literal' ? [right, left] : [left, right];
  const typed = other.expression.kind === 'literal' ? other.expression.value : null;
  const hint =
    suggestChoice(typed, subject.type) ??
    (subject.type.type === 'array'
      ? 'To look inside a list, write contains(list, item) or isEmpty(list).'
      : `Compare it with ${describeField(subject.type)}, or with null to see whether it is set.`);
  report(`The comparison of ${describe(subject)} with ${describe(other)} is never equal.`, hint);
}

function checkContains([whole, part]: Operand[], typing: Typing): void {
  if (!whole || !part) return;
  need(whole.type.type === 'boolean' ? 'container' : 'any', whole, 'contains', typing);
  if (whole.expression.kind === 'list') {
    for (const item of whole.expression.items.filter(({ kind }) => kind === 'literal')) {
      checkEquality(part, { expression: item, type: inferType(item, typing) }, typing);
    }
  } else if (whole.type.type === 'array' && whole.type.items) {
    checkEquality({ expression: whole.expression, type: whole.type.items }, part, typing);
  }
}

export function suggestChoice(typed: Json, field: Field): string | undefined {
  const choices = (field.enum ?? []).filter((choice) => typeof choice === 'string');
  const meant = typeof typed === 'string' ? nearest(typed, choices) : undefined;
  return meant === undefined ? undefined : `Did you mean '${meant}'?`;
}

export function describe({ expression, type }: Operand): string {
  if (expression.kind === 'literal') return show(expression.value);
  const allowed = type.enum ? listChoices(type.enum) : typeNames[type.type];
  return expression.kind === 'path' ? `${shorten(expression.path.source)} (${allowed})` : allowed;
}

function mayEqual(left: Field, right: Field): boolean {
  const { enum: choices } = right;
  if (left.enum && choices) return left.enum.some((one) => choices.some((other) => equals(one, other)));
  if (NUMERIC.includes(left.type)) return mayBeNumber(right);
  if (NUMERIC.includes(right.type)) return mayBeNumber(left);
  const family = ({ type }: Field) => (type === 'file' ? 'object' : type);
  return left.type === 'any' || right.type === 'any' || family(left) === family(right);
}

export function mayBe({ type }: Field, ...types: FieldType[]): boolean {
  return type === 'any' || types.includes(type);
}

function mayBeText(field: Field, fits: (text: string) => boolean): boolean {
  return mayBe(field, 'string') && (field.enum?.some((choice) => typeof choice === 'string' && fits(choice)) ?? true);
}

function mayBeNumber(field: Field): boolean {
  return mayBe(field, ...NUMERIC) || mayBeText(field, (text) => approximateNumber(text) !== undefined);
}

function either(types: Field[]): Field {
  const [first] = types;
  if (!first || types.some(({ type }) => type !== first.type)) return UNKNOWN;
  const listed = types.every((type) => type.enum);
  return { type: first.type, ...(listed && { enum: types.flatMap((type) => type.enum ?? []) }) };
}
