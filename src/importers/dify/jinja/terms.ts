import type { Field } from '../../../ir/field.js';
import type { Claim } from '../names.js';

/** An expression in Liquid, which has no brackets: a `plain` name or constant, a `piped` one, or a test. */
export interface Term {
  code: string;
  form: 'plain' | 'piped' | 'comparison' | 'and' | 'or';
  type: Field;
}

/** Where the translation of a template stands. */
export interface Writer {
  names: Map<string, Term>;
  /** The tags that have to come before the one that is being written. */
  tags: string[];
  claim: Claim;
  /** Reports that Jinja and Liquid can differ in this. */
  differs(what: string): void;
  inLoop: boolean;
}

export const BOOLEAN: Field = { type: 'boolean' };

export function plain(code: string, type: Field): Term {
  return { code, form: 'plain', type };
}

/** What cannot stand as an operand is assigned to a variable first. */
export function operand(writer: Writer, { code, form }: Term): string {
  if (form === 'plain') return code;
  const name = writer.claim('value');
  writer.tags.push(`{% assign ${name} = ${code} %}`);
  return name;
}

export function pipe(writer: Writer, term: Term, filters: string, type: Field): Term {
  return { code: `${term.form === 'piped' ? term.code : operand(writer, term)} | ${filters}`, form: 'piped', type };
}

export function comparison(code: string): Term {
  return { code, form: 'comparison', type: BOOLEAN };
}

export function isTest({ form }: Term): boolean {
  return form !== 'plain' && form !== 'piped';
}

/** Jinja takes 0 and whatever is empty for false, and Liquid does not. */
export function truthOf(writer: Writer, term: Term): Term {
  if (isTest(term)) return term;
  const name = operand(writer, term);
  const { type } = term.type;
  if (type === 'boolean' || type === 'file') return plain(name, BOOLEAN);
  const tests = [
    name,
    type !== 'number' && `${name} != empty`,
    (type === 'number' || type === 'any') && `${name} != 0`,
  ];
  return { code: tests.filter(Boolean).join(' and '), form: 'and', type: BOOLEAN };
}

/** The tags that `write` needs, and what it gives, for a place that is not always reached. */
export function apart(writer: Writer, write: (inner: Writer) => string): string {
  const tags: string[] = [];
  const written = write({ ...writer, tags });
  return tags.join('') + written;
}

/** One of two values, of which only that one is worked out. */
export function choose(writer: Writer, test: Term, ...sides: [(inner: Writer) => Term, (inner: Writer) => Term]): Term {
  const name = writer.claim('value');
  const types: Field[] = [];
  const [first, second] = sides.map((side) =>
    apart(writer, (inner) => {
      const term = side(inner);
      types.push(term.type);
      return `{% assign ${name} = ${term.code} %}`;
    }),
  );
  writer.tags.push(`{% if ${test.code} %}${first}{% else %}${second}{% endif %}`);
  return plain(name, types[0] && types[0].type === types[1]?.type ? types[0] : { type: 'any' });
}
