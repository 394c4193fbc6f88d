import type { Json } from '../../../base/json.js';
import type { Field, Fields } from '../../field.js';
import type { Expression } from '../../values/expression-syntax.js';
import { inferType } from '../../values/infer.js';
import { approximateNumber } from '../../values/numbers.js';
import type { Key } from '../../values/path-syntax.js';
import { show } from '../../values/wording.js';
import { type Subject, partsOf, spell } from './formula.js';

/** One value that stands for all those of a subject which no test tells apart. */
export interface Case {
  value: Json;
  /** How it reads after the subject, such as `== "low"`. */
  text: string;
  /** For numbers, its ends, such as `> 60` and `< 80`. */
  range?: { from?: string; to?: string };
  /** It may take a branch, but nobody needs a branch for it: null, or a type that no test expects. */
  unexpected?: boolean;
}

export interface Domain {
  cases: Case[];
  /** Whether every expected case can really happen. */
  free: boolean;
  /** The parts of the state that it depends on. */
  reads: Key[][];
}

/** Equal to no constant, and ordered against none. */
const OTHER: Json = [];
const UNBOUNDED_FUNCTIONS = ['len', 'sum', 'contains', 'startsWith', 'endsWith', 'isEmpty', 'daysBetween', 'number'];

export function domainOf(subject: Subject, fields: Fields): Domain {
  const { expression, against } = subject;
  const typeOf = (part: Expression) => inferType(part, { root: { type: 'any', properties: fields }, report() {} });
  const parts = [expression, ...(against ? [against] : [])].flatMap(partsOf);
  const isBounded = (part: Expression) => {
    if (part.kind === 'call') return !UNBOUNDED_FUNCTIONS.includes(part.name);
    if (part.kind !== 'path') return part.kind === 'conditional' || (part.kind === 'binary' && part.operator === '%');
    const { type, enum: choices, minimum, maximum } = typeOf(part);
    return (choices ?? minimum ?? maximum) !== undefined || (type === 'integer' && !against);
  };
  const reads = parts.flatMap((part) => (part.kind === 'path' ? part.path.reaches : []));
  const isLength = expression.kind === 'call' && expression.name === 'len';
  return {
    cases: against
      ? orderCases(spell(against))
      : casesOf([...subject.constants], isLength ? { type: 'integer', minimum: 0 } : typeOf(expression)),
    free: (expression.kind === 'path' && !against) || (reads.length > 0 && !parts.some(isBounded)),
    reads,
  };
}

function orderCases(other: string): Case[] {
  const cases = ['<', '==', '>'].map((sign, index) => ({ value: index - 1, text: `${sign} ${other}` }));
  return [...cases, { value: null, text: 'is null', unexpected: true }];
}

function casesOf(constants: Json[], field: Field): Case[] {
  const exactly = (value: Json): Case => ({ value, text: `== ${show(value)}` });
  const nulls = field.required ? [] : [{ ...exactly(null), unexpected: !constants.includes(null) }];
  const written = constants.filter((constant) => constant !== null);
  const allAre = (type: string) => written.length > 0 && written.every((constant) => typeof constant === type);
  const other = { value: OTHER, text: written.length > 0 ? 'is anything else' : '!= null' };
  const open = field.type === 'any' || field.type === 'string' ? [{ ...other, unexpected: true }] : [];

  if (field.enum) return [...field.enum.filter((choice) => choice !== null).map(exactly), ...nulls];
  if (field.type === 'boolean' || allAre('boolean')) return [exactly(true), exactly(false), ...nulls, ...open];
  if (field.type === 'number' || field.type === 'integer' || allAre('number')) {
    const cuts = written.map((constant) => (typeof constant === 'string' ? approximateNumber(constant) : constant));
    if (cuts.length > 0)
      return [
        ...numberCases(
          cuts.filter((cut) => typeof cut === 'number'),
          field,
        ),
        ...nulls,
        ...open,
      ];
  }
  // Numbers among other constants may be ordered, so the values between them can take a branch too.
  const between = numberCases(
    written.filter((constant) => typeof constant === 'number'),
    field,
  );
  return [...written.map(exactly), other, ...nulls, ...between.map((known) => ({ ...known, unexpected: true }))];
}

/** The numbers that tests name, and the stretches between them, within the field's bounds. */
function numberCases(named: number[], { type, minimum = -Infinity, maximum = Infinity }: Field): Case[] {
  const cuts = [...new Set([minimum, ...named, maximum])]
    .filter((cut) => cut >= minimum && cut <= maximum)
    .toSorted((a, b) => a - b);
  const endAt = (sign: string, cut: number) => (Number.isFinite(cut) ? `${sign} ${cut}` : undefined);

  return cuts.flatMap((cut, index) => {
    const next = cuts[index + 1] ?? cut;
    const cases: Case[] = [];
    if (type === 'integer' ? Number.isInteger(cut) : Number.isFinite(cut)) {
      cases.push({ value: cut, text: `== ${cut}`, range: { from: `>= ${cut}`, to: `<= ${cut}` } });
    }
    const value = numberBetween(cut, next, type === 'integer');
    if (value > cut && value < next)
      cases.push({ value, text: '', range: { from: endAt('>', cut), to: endAt('<', next) } });
    return cases;
  });
}

function numberBetween(low: number, high: number, whole: boolean): number {
  if (low === -Infinity) return high === Infinity ? 0 : Math.floor(high) - 1;
  return whole || high === Infinity ? Math.floor(low) + 1 : (low + high) / 2;
}

/** Such as `$.score >= 60 && $.score < 80`. The cases are neighbours if they are ranges. */
export function describeCases(label: string, cases: Case[]): string {
  const [first, last] = [cases[0], cases.at(-1)];
  if (first?.range && last?.range && (first !== last || first.text === '')) {
    const ends = [first.range.from, last.range.to].flatMap((end) => (end ? `${label} ${end}` : []));
    return ends.join(' && ') || `${label} is a number`;
  }
  const shown = cases.slice(0, 10).map(({ text }) => `${label} ${text}`);
  return shown.length > 1 ? `(${shown.join(' || ')})` : shown.join('');
}
