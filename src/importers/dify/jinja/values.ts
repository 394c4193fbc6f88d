import { own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { liquidStep, liquidText } from '../values/syntax.js';
import { ANY, NUMBER, TEXT, fileKeyOf, listOf } from '../values/types.js';
import { callOf } from './calls.js';
import type { Expression } from './expression.js';
import { BOOLEAN, type Term, type Writer, choose, comparison, operand, pipe, plain, truthOf } from './terms.js';
import { cannotSay } from './tokens.js';

type Of<Kind> = Extract<Expression, { kind: Kind }>;

const LOOP_KEYS: Record<string, [string, Field]> = {
  index: ['index', NUMBER],
  index0: ['index0', NUMBER],
  revindex: ['rindex', NUMBER],
  revindex0: ['rindex0', NUMBER],
  length: ['length', NUMBER],
  first: ['first', BOOLEAN],
  last: ['last', BOOLEAN],
};
const ARITHMETIC: Record<string, string> = {
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'divided_by',
  '//': 'divided_by',
  '%': 'modulo',
};

export function termOf(writer: Writer, expression: Expression): Term {
  switch (expression.kind) {
    case 'constant': {
      const { value } = expression;
      if (typeof value === 'string') return plain(liquidText(value), TEXT);
      return value === null ? plain('nil', ANY) : plain(String(value), typeof value === 'number' ? NUMBER : BOOLEAN);
    }
    case 'name':
      if (expression.name === 'loop' && writer.inLoop) throw cannotSay('`loop` as a whole');
      // What is undefined prints as nothing.
      return writer.names.get(expression.name) ?? plain('nil', ANY);
    case 'list': {
      const items = expression.items.map((item) => termOf(writer, item));
      if (items.some(({ type, code }) => type.type === 'array' || code === 'nil'))
        throw cannotSay('a list that holds a list or none');
      const type = listOf(items.every((item) => item.type === items[0]?.type) ? (items[0]?.type ?? ANY) : ANY);
      const filters = (items.length > 0 ? items : [plain('nil', ANY)]).map(
        (item) => `concat: ${operand(writer, item)}`,
      );
      return pipe(writer, plain('nil', ANY), filters.join(' | '), type);
    }
    case 'member':
      return memberOf(writer, expression);
    case 'slice':
      return sliceOf(writer, expression);
    case 'not':
      return comparison(`${operand(writer, testOf(writer, expression.of))} != true`);
    case 'choice':
      return choose(
        writer,
        testOf(writer, expression.test),
        (inner) => termOf(inner, expression.whenTrue),
        (inner) => termOf(inner, expression.whenFalse),
      );
    case 'binary':
      return binaryOf(writer, expression);
    default:
      return callOf(writer, expression, (argument) => termOf(writer, argument));
  }
}

/** Liquid reads `and` and `or` from right to left, so a test that mixes them is taken apart. */
export function testOf(writer: Writer, expression: Expression): Term {
  if (expression.kind !== 'binary' || (expression.operator !== 'and' && expression.operator !== 'or')) {
    return truthOf(writer, termOf(writer, expression));
  }
  const { operator, left, right } = expression;
  const side = (term: Term) =>
    term.form === operator || term.form === 'comparison' ? term.code : operand(writer, term);
  const first = testOf(writer, left);
  const tags: string[] = [];
  const second = testOf({ ...writer, tags }, right);
  if (tags.length === 0) return { code: `${side(first)} ${operator} ${side(second)}`, form: operator, type: BOOLEAN };
  // The right side may fail where the left has already decided.
  const decided = () => plain(String(operator === 'or'), BOOLEAN);
  const open = (inner: Writer) => (inner.tags.push(...tags), second);
  return operator === 'or' ? choose(writer, first, decided, open) : choose(writer, first, open, decided);
}

function memberOf(writer: Writer, { of, key }: Of<'member'>): Term {
  const name = key.kind === 'constant' && typeof key.value === 'string' ? key.value : undefined;
  if (of.kind === 'name' && name !== undefined) {
    const inNamespace = writer.names.get(`${of.name}.${name}`);
    if (inNamespace) return inNamespace;
    if (of.name === 'loop' && writer.inLoop) {
      const [liquid, type] = own(LOOP_KEYS, name) ?? [];
      if (!type) throw cannotSay(`\`loop.${name}\``);
      return plain(`forloop.${liquid}`, type);
    }
  }
  const whole = termOf(writer, of);
  if (whole.code === 'nil') return whole;
  const { type, items, properties } = whole.type;
  if (name === undefined) {
    const index = operand(writer, termOf(writer, key));
    if (type === 'string') return pipe(writer, whole, `slice: ${index}, 1`, TEXT);
    return plain(`${operand(writer, whole)}[${index}]`, items ?? ANY);
  }
  const [step, field] = type === 'file' ? fileKeyOf(name) : [name, own(properties ?? {}, name) ?? ANY];
  return plain(operand(writer, whole) + liquidStep(step), field);
}

function sliceOf(writer: Writer, { of, from, to }: Of<'slice'>): Term {
  const whole = termOf(writer, of);
  const name = operand(writer, whole);
  const size = pipe(writer, plain(name, whole.type), 'size', NUMBER);
  const place = (bound: Expression): string => {
    const term = plain(operand(writer, termOf(writer, bound)), NUMBER);
    const fromEnd = (inner: Writer) => pipe(inner, size, `plus: ${term.code} | at_least: 0`, NUMBER);
    if (bound.kind === 'constant') return operand(writer, Number(bound.value) < 0 ? fromEnd(writer) : term);
    return choose(writer, comparison(`${term.code} < 0`), fromEnd, () => term).code;
  };
  const [first, last] = [from ? place(from) : '0', to ? place(to) : operand(writer, size)];
  const length =
    first === '0' ? last : operand(writer, pipe(writer, plain(last, NUMBER), `minus: ${first} | at_least: 0`, NUMBER));
  return pipe(writer, plain(name, whole.type), `slice: ${first}, ${length}`, whole.type);
}

function binaryOf(writer: Writer, expression: Of<'binary'>): Term {
  const { operator } = expression;
  const left = termOf(writer, expression.left);
  if (operator === 'and' || operator === 'or') {
    const first = plain(operand(writer, left), left.type);
    const second = (inner: Writer) => termOf(inner, expression.right);
    const test = truthOf(writer, first);
    return operator === 'or' ? choose(writer, test, () => first, second) : choose(writer, test, second, () => first);
  }

  const right = termOf(writer, expression.right);
  const either = (type: string) => left.type.type === type || right.type.type === type;
  if (operator === 'in') {
    const [whole, part] = [operand(writer, right), operand(writer, left)];
    if (right.type.type === 'object') return comparison(`${whole}[${part}] != nil`);
    if (right.type.type !== 'any') return comparison(`${whole} contains ${part}`);
    // Only an object's JSON starts with a brace.
    const opening = operand(writer, pipe(writer, plain(whole, ANY), 'json | slice: 0', TEXT));
    const test = (code: string) => () => comparison(code);
    return choose(
      writer,
      comparison(`${opening} == '{'`),
      test(`${whole}[${part}] != nil`),
      test(`${whole} contains ${part}`),
    );
  }
  if (operator === '~' || (operator === '+' && either('string')))
    return pipe(writer, left, `append: ${operand(writer, right)}`, TEXT);
  if (operator === '+' && either('array')) return pipe(writer, left, `concat: ${operand(writer, right)}`, listOf(ANY));
  const filter = own(ARITHMETIC, operator);
  if (!filter) return comparison(`${operand(writer, left)} ${operator} ${operand(writer, right)}`);
  if (operator === '*' && left.type.type === 'string') return repeated(writer, left, right);
  if (either('string') || either('array') || (operator === '+' && !either('number'))) {
    throw cannotSay(`\`${operator}\` between values that may be no numbers`);
  }
  if (operator === '/') writer.differs('a whole number prints without ".0"');
  return pipe(writer, left, `${filter}: ${operand(writer, right)}${operator === '//' ? ' | floor' : ''}`, NUMBER);
}

function repeated(writer: Writer, content: Term, times: Term): Term {
  const [text, count, name] = [operand(writer, content), operand(writer, times), writer.claim('value')];
  writer.tags.push(
    `{% capture ${name} %}{% for ${writer.claim('time')} in (1..${count}) %}{{ ${text} }}{% endfor %}{% endcapture %}`,
  );
  return plain(name, TEXT);
}
