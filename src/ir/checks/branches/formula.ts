import type { Json } from '../../../base/json.js';
import { type Expression, isOrdering } from '../../values/expression-syntax.js';
import { approximateNumber } from '../../values/numbers.js';
import type { Path } from '../../values/path-syntax.js';

export type Comparison = '==' | '<' | '<=' | '>' | '>=';

/** A test as logic over comparisons of a subject with a constant. */
export type Formula =
  | { kind: 'constant'; value: boolean }
  | { kind: 'not'; operand: Formula }
  | { kind: 'all' | 'any'; operands: Formula[] }
  | { kind: 'compare'; subject: Subject; operator: Comparison; constant: Json };

/** Something that tests ask about. Tests that spell it alike share it. */
export interface Subject {
  label: string;
  expression: Expression;
  /** With this, the subject is how `expression` orders against it: below, at or above zero. */
  against?: Expression;
  constants: Set<Json>;
}

const MIRRORED = { '==': '==', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;

/** Adds what the test asks about to `subjects`. */
export function formulaOf(test: Expression, subjects: Map<string, Subject>): Formula {
  const of = (part: Expression) => formulaOf(part, subjects);
  if (test.kind === 'literal') return { kind: 'constant', value: test.value === true };
  if (test.kind === 'unary' && test.operator === '!') return not(of(test.operand));
  if (test.kind === 'conditional') {
    const asked = of(test.test);
    return any([all([asked, of(test.whenTrue)]), all([not(asked), of(test.whenFalse)])]);
  }
  if (test.kind === 'call' && test.name === 'contains') {
    const [list, item] = test.args;
    if (list?.kind === 'list' && item) return any(list.items.map((choice) => compare(item, '==', choice, subjects)));
  }
  if (test.kind === 'binary') {
    const { operator, left, right } = test;
    if (operator === '&&') return all([of(left), of(right)]);
    if (operator === '||') return any([of(left), of(right)]);
    if (operator === '!=') return not(compare(left, '==', right, subjects));
    if (operator === '==' || isOrdering(operator)) return compare(left, operator as Comparison, right, subjects);
  }
  return compare(test, '==', { kind: 'literal', value: true }, subjects);
}

function compare(left: Expression, operator: Comparison, right: Expression, subjects: Map<string, Subject>): Formula {
  const isLiteral = (side: Expression) => side.kind === 'literal';
  if (isLiteral(left) === isLiteral(right) ? spell(left) > spell(right) : isLiteral(left)) {
    return compare(right, MIRRORED[operator], left, subjects);
  }

  const written = right.kind === 'literal' ? right.value : undefined;
  const constant = operator !== '==' && typeof written === 'string' ? approximateNumber(written) : written;
  const against = constant === undefined ? right : undefined;
  const key = against ? `${spell(left)} against ${spell(against)}` : spell(left);
  const subject = subjects.get(key) ?? { label: spell(left), expression: left, against, constants: new Set() };
  subjects.set(key, subject);
  subject.constants.add(against ? 0 : (constant ?? null));
  return { kind: 'compare', subject, operator, constant: against ? 0 : (constant ?? null) };
}

const not = (operand: Formula): Formula => ({ kind: 'not', operand });
const all = (operands: Formula[]): Formula => ({ kind: 'all', operands });
const any = (operands: Formula[]): Formula => ({ kind: 'any', operands });

export function spell(expression: Expression): string {
  const inner = (part: Expression) =>
    ['binary', 'conditional'].includes(part.kind) ? `(${spell(part)})` : spell(part);
  switch (expression.kind) {
    case 'literal':
      return JSON.stringify(expression.value);
    case 'path':
      return spellPath(expression.path);
    case 'list':
      return `[${expression.items.map(spell).join(', ')}]`;
    case 'unary':
      return expression.operator + inner(expression.operand);
    case 'binary':
      return `${inner(expression.left)} ${expression.operator} ${inner(expression.right)}`;
    case 'conditional':
      return `${inner(expression.test)} ? ${inner(expression.whenTrue)} : ${inner(expression.whenFalse)}`;
    case 'call':
      return `${expression.name}(${expression.args.map(spell).join(', ')})`;
  }
}

/** `$.a` and `$['a']` are one subject. */
function spellPath({ singular, source, keys }: Path): string {
  if (!singular) return source;
  const isName = (key: string | number) => typeof key === 'string' && /^[\p{L}_][\p{L}\d_]*$/u.test(key);
  return `$${keys.map((key) => (isName(key) ? `.${key}` : `[${JSON.stringify(key)}]`)).join('')}`;
}

/** The expression and all that is within it. */
export function partsOf(expression: Expression): Expression[] {
  const parts = [expression];
  for (const part of parts) {
    if (part.kind === 'list') parts.push(...part.items);
    if (part.kind === 'call') parts.push(...part.args);
    if (part.kind === 'unary') parts.push(part.operand);
    if (part.kind === 'binary') parts.push(part.left, part.right);
    if (part.kind === 'conditional') parts.push(part.test, part.whenTrue, part.whenFalse);
  }
  return parts;
}
