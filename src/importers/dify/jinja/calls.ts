// Jinja's filters and tests, and the methods of Python's values, where Liquid has their like.
import { own } from '../../../base/json.js';
import type { Field } from '../../../ir/field.js';
import { ANY, LIST, NUMBER, TEXT, listOf } from '../values/types.js';
import type { Call, Expression } from './expression.js';
import { type Term, type Writer, choose, comparison, operand, pipe, plain, truthOf } from './terms.js';
import { cannotSay } from './tokens.js';

interface Rule {
  /** The names of its parameters. Those that end in `?` may be left out. */
  takes?: string[];
  write(writer: Writer, subject: Term, args: (string | undefined)[]): Term;
}

const as = (filters: string, type?: Field): Rule => ({
  write: (writer, subject) => pipe(writer, subject, filters, type ?? subject.type),
});
const same: Rule = { write: (_, subject) => subject };
const item = (filter: string): Rule => ({
  write: (writer, subject) =>
    pipe(writer, subject, filter, subject.type.type === 'string' ? TEXT : (subject.type.items ?? ANY)),
});
const mapped = (attribute: string | undefined) => (attribute === undefined ? '' : `map: ${attribute} | `);
const roughly = (rule: Rule, difference: string): Rule => ({
  ...rule,
  write(writer, subject, args) {
    writer.differs(difference);
    return rule.write(writer, subject, args);
  },
});
const test = (write: (subject: string) => string): Rule => ({
  write: (writer, subject) => comparison(write(operand(writer, subject))),
});
const remainder = (of: number): Rule => ({
  write: (writer, subject) =>
    comparison(`${operand(writer, pipe(writer, subject, 'modulo: 2 | abs', NUMBER))} == ${of}`),
});
/** The first character of a value's JSON tells its type. */
const opensWith = (signs: string): Rule => ({
  write: (writer, subject) =>
    comparison(`'${signs}' contains ${operand(writer, pipe(writer, subject, "json | append: 'n' | slice: 0", TEXT))}`),
});
const edge = (isEnd: boolean): Rule => ({
  takes: ['part'],
  write(writer, subject, [part = "''"]) {
    const size = operand(writer, pipe(writer, plain(part, TEXT), 'size', NUMBER));
    const from = isEnd ? operand(writer, pipe(writer, plain(size, NUMBER), 'times: -1', NUMBER)) : '0';
    return comparison(`${operand(writer, pipe(writer, subject, `slice: ${from}, ${size}`, TEXT))} == ${part}`);
  },
});

const replace: Rule = {
  takes: ['old', 'new'],
  write: (writer, subject, args) => pipe(writer, subject, `replace: ${args.join(', ')}`, TEXT),
};
const length: Rule = {
  write: (writer, subject) =>
    subject.type.type === 'object'
      ? plain(`${operand(writer, subject)}.size`, NUMBER)
      : pipe(writer, subject, 'size', NUMBER),
};
const fallback: Rule = {
  takes: ['default_value?', 'boolean?'],
  write(writer, subject, [other = "''", loosely]) {
    const value = plain(operand(writer, subject), subject.type);
    const isSet = loosely === 'true' ? truthOf(writer, value) : comparison(`${value.code} != nil`);
    return choose(
      writer,
      isSet,
      () => value,
      () => plain(other, other.startsWith("'") ? TEXT : ANY),
    );
  },
};
const NUMBERS = 'a whole number prints without ".0", and text that is no number fails the step';
const TEXT_RULES = {
  upper: as('upcase', TEXT),
  lower: as('downcase', TEXT),
  capitalize: as('capitalize', TEXT),
  replace,
};

const RULES: Record<Call['kind'], Record<string, Rule>> = {
  function: {},
  filter: {
    ...TEXT_RULES,
    trim: as('strip', TEXT),
    string: as("append: ''", TEXT),
    escape: as('escape', TEXT),
    e: as('escape', TEXT),
    urlencode: as("url_encode | replace: '+', '%20' | replace: '%2F', '/'", TEXT),
    safe: same,
    length,
    count: length,
    default: fallback,
    d: fallback,
    first: item('first'),
    last: item('last'),
    abs: as('abs', NUMBER),
    float: roughly(as('plus: 0', NUMBER), NUMBERS),
    int: roughly(
      as('plus: 0 | floor', NUMBER),
      'a negative fraction is rounded down, and text that is no number fails the step',
    ),
    round: roughly(
      {
        takes: ['precision?'],
        write: (writer, subject, [places = '0']) => pipe(writer, subject, `round: ${places}`, NUMBER),
      },
      'halves are rounded up, and a whole number prints without ".0"',
    ),
    tojson: roughly(
      {
        takes: ['indent?'],
        write: (writer, subject, [indent]) => pipe(writer, subject, indent ? `json: ${indent}` : 'json', TEXT),
      },
      'JSON keeps the order of its keys, and has fewer spaces and escapes',
    ),
    join: {
      takes: ['d?', 'attribute?'],
      write: (writer, subject, [between = "''", key]) => pipe(writer, subject, `${mapped(key)}join: ${between}`, TEXT),
    },
    sum: {
      takes: ['attribute?'],
      write: (writer, subject, [key]) => pipe(writer, subject, `${mapped(key)}sum`, NUMBER),
    },
    map: {
      takes: ['', 'attribute'],
      write: (writer, subject, [, key]) => pipe(writer, subject, mapped(key).slice(0, -3), LIST),
    },
    list: { write: (_, subject) => requireList(subject, 'list') },
    reverse: { write: (writer, subject) => pipe(writer, requireList(subject, 'reverse'), 'reverse', subject.type) },
    unique: roughly(as('uniq'), '`unique` tells upper case from lower'),
    sort: {
      takes: ['reverse?', '', 'attribute?'],
      write(writer, subject, [reversed, , key]) {
        const isText = !key && subject.type.items?.type === 'string';
        if (!isText && subject.type.items?.type !== 'number') writer.differs('`sort` tells upper case from lower');
        const sort = `${isText ? 'sort_natural' : 'sort'}${key ? `: ${key}` : ''}`;
        return pipe(writer, subject, reversed === 'true' ? `reverse | ${sort} | reverse` : sort, subject.type);
      },
    },
  },
  method: {
    ...TEXT_RULES,
    strip: as('strip', TEXT),
    lstrip: as('lstrip', TEXT),
    rstrip: as('rstrip', TEXT),
    startswith: edge(false),
    endswith: edge(true),
    split: roughly(
      {
        takes: ['sep?'],
        write: (writer, subject, [at]) =>
          pipe(writer, subject, at ? `split: ${at}` : "squish | split: ' '", listOf(TEXT)),
      },
      '`split` leaves out empty parts at the end',
    ),
    join: {
      takes: ['items'],
      write: (writer, subject, [items = 'nil']) =>
        pipe(writer, plain(items, LIST), `join: ${operand(writer, subject)}`, TEXT),
    },
    get: {
      takes: ['key', 'default?'],
      write(writer, subject, [key, other]) {
        const member = plain(`${operand(writer, subject)}[${key}]`, ANY);
        return other === undefined ? member : fallback.write(writer, member, [other]);
      },
    },
  },
  test: {
    defined: test((subject) => `${subject} != nil`),
    undefined: test((subject) => `${subject} == nil`),
    none: test((subject) => `${subject} == nil`),
    true: test((subject) => `${subject} == true`),
    false: test((subject) => `${subject} == false`),
    even: remainder(0),
    odd: remainder(1),
    string: opensWith('"'),
    number: opensWith('-0123456789'),
    mapping: opensWith('{'),
    iterable: opensWith('"[{'),
    sequence: opensWith('"[{'),
  },
};

export function callOf(writer: Writer, call: Call, termOf: (argument: Expression) => Term): Term {
  const { kind, name, named } = call;
  const [subject, ...args] = call.args;
  const rule = own(RULES[kind], name);
  if (!rule || !subject) throw cannotSay(`the ${kind} \`${name}\``);
  // A parameter with no name is one of Jinja's that Liquid lacks.
  const { takes = [] } = rule;
  const names = takes.map((parameter) => parameter.replace('?', ''));
  const given = names.map((parameter, index) => args[index] ?? named.get(parameter));
  const fits = takes.every((parameter, index) =>
    parameter === '' ? !given[index] : given[index] || parameter.endsWith('?'),
  );
  if (!fits || given.filter(Boolean).length < args.length + named.size) {
    throw cannotSay(`the ${kind} \`${name}\` with those arguments`);
  }
  const whole = termOf(subject);
  return rule.write(
    writer,
    whole,
    given.map((argument) => argument && operand(writer, termOf(argument))),
  );
}

function requireList(term: Term, filter: string): Term {
  if (term.type.type === 'array' || term.type.type === 'any') return term;
  throw cannotSay(`the filter \`${filter}\` on what is no list`);
}
