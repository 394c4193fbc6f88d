import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { Room } from '../findings.js';
import { type Expression, parseExpression } from './expression-syntax.js';
import { type Key, type Path, parsePath } from './path-syntax.js';
import { InvalidSyntax, MAX_NESTING, type SyntaxCode, nestedTooDeeply } from './syntax.js';
import { isTemplate, parseTemplate } from './template-syntax.js';
import { formOf } from './value-syntax.js';

/** The engine gives a step only the fields in `reads`, so they have to cover all that evaluation can look at. */
export interface Analysis {
  reads: Read[];
  problems: ValueProblem[];
}

export interface Read {
  /** Where inside the source. */
  at: PropertyKey[];
  by: 'path' | 'template';
  /** Null for all of them. */
  field: string | null;
  /** The names and indexes that follow the field. */
  keys: Key[];
  /** Whether the author expects null here, as `coalesce`, `isEmpty`, `== null`, `| default` and `{% if %}` show. */
  guarded: boolean;
}

export interface ValueProblem {
  at: PropertyKey[];
  code: SyntaxCode | 'TYPE_MISMATCH';
  message: string;
  hint: string;
}

/** Once problems have filled the `room`, which a document's sources share, no more is read. */
export function analyseValue(source: Json, limits: Limits, room = new Room()): Analysis {
  const analysis: Analysis = { reads: [], problems: [] };
  const visit = (value: Json, at: PropertyKey[]) =>
    collect(analysis, room, at, () => {
      if (at.length > Math.max(limits.jsonDepth, MAX_NESTING)) throw nestedTooDeeply('EXPRESSION_INVALID');
      const form = formOf(value);
      if (form.kind === 'path') return pathReads(parsePath(form.source, limits), at, false);
      if (form.kind === 'template') return templateReads(form.source, at, limits);
      if (form.kind === 'expression') {
        const inside = [...at, '$expr'];
        collect(analysis, room, inside, () => expressionReads(form.source, inside, limits));
      }
      if (form.kind === 'list') form.items.forEach((item, index) => visit(item, [...at, index]));
      if (form.kind === 'object') for (const [key, member] of Object.entries(form.members)) visit(member, [...at, key]);
      return [];
    });
  visit(source, []);
  return analysis;
}

export function analyseTemplate(source: string, limits: Limits, room = new Room()): Analysis {
  return collect({ reads: [], problems: [] }, room, [], () =>
    isTemplate(source) ? templateReads(source, [], limits) : [],
  );
}

export function analyseExpression(source: string, limits: Limits, room = new Room()): Analysis {
  return collect({ reads: [], problems: [] }, room, [], () => expressionReads(source, [], limits));
}

function collect(analysis: Analysis, room: Room, at: PropertyKey[], findReads: () => Read[]): Analysis {
  if (room.isFull) return analysis;
  try {
    for (const read of findReads()) analysis.reads.push(read);
  } catch (error) {
    if (!(error instanceof InvalidSyntax)) throw error;
    room.take(error.message.length);
    analysis.problems.push({ at, code: error.code, message: error.message, hint: error.hint });
  }
  return analysis;
}

function toRead([field, ...keys]: Key[], by: Read['by'], at: PropertyKey[], guarded: boolean): Read {
  return { at, by, field: field === undefined ? null : String(field), keys, guarded };
}

function pathReads(path: Path, at: PropertyKey[], guarded: boolean): Read[] {
  return path.reaches.map((keys) => toRead(keys, 'path', at, guarded));
}

function templateReads(source: string, at: PropertyKey[], limits: Limits): Read[] {
  return parseTemplate(source, limits).reads.map(({ keys, guarded }) => toRead(keys, 'template', at, guarded));
}

/** `tested` also vouches for the field's other reads, as in `$.note != null && len($.note) > 3`. */
type Guard = 'none' | 'replaced' | 'tested';

function expressionReads(source: string, at: PropertyKey[], limits: Limits): Read[] {
  const paths = [...pathsIn(parseExpression(source, limits), 'none')];
  const tested = new Set(paths.filter(({ guard }) => guard === 'tested').map(({ path }) => path.keys[0]));
  return paths.flatMap(({ path, guard }) => pathReads(path, at, guard !== 'none' || tested.has(path.keys[0])));
}

function* pathsIn(expression: Expression, guard: Guard): Generator<{ path: Path; guard: Guard }, void> {
  switch (expression.kind) {
    case 'literal':
      return;
    case 'path':
      yield { path: expression.path, guard };
      return;
    case 'list':
      for (const item of expression.items) yield* pathsIn(item, 'none');
      return;
    case 'unary':
      return yield* pathsIn(expression.operand, 'none');
    case 'binary': {
      const { operator, left, right } = expression;
      const withNull = [left, right].some((side) => side.kind === 'literal' && side.value === null);
      for (const side of [left, right]) yield* pathsIn(side, withNull && /[=!]=/.test(operator) ? 'tested' : 'none');
      return;
    }
    case 'conditional':
      yield* pathsIn(expression.test, 'none');
      yield* pathsIn(expression.whenTrue, guard);
      return yield* pathsIn(expression.whenFalse, guard);
    case 'call':
      for (const [index, argument] of expression.args.entries()) {
        const replaced = expression.name === 'coalesce' && index < expression.args.length - 1;
        yield* pathsIn(argument, expression.name === 'isEmpty' ? 'tested' : replaced ? 'replaced' : guard);
      }
  }
}
