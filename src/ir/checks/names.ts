import { own } from '../../base/json.js';
import type { Field, Fields } from '../field.js';
import { type Findings, didYouMean, quote, withinValue } from '../findings.js';
import type { OutlineNode, Parsing, Source } from '../parsing/outline.js';
import { isInput, rootOf } from '../parsing/read-parts.js';
import type { Scopes } from '../parsing/scopes.js';
import type { Read } from '../values/analyse.js';
import { propertiesOf } from '../values/coerce.js';

export const sysField: Field = {
  type: 'object',
  properties: {
    runId: { type: 'string' },
    now: { type: 'string' },
    userId: { type: 'string' },
    message: { type: 'string' },
    files: { type: 'array', items: { type: 'file' } },
    conversationId: { type: 'string' },
    turn: { type: 'integer' },
    endUserId: { type: 'string' },
  },
};

const errorFields: Fields = {
  code: { type: 'string' },
  message: { type: 'string' },
  nodeId: { type: 'string' },
  attempts: { type: 'integer' },
};

/** What Liquid gives for any list or text, and `size` for any object. */
const TEMPLATE_KEYS: unknown[] = ['size', 'first', 'last'];

/** What one node's sources can name. */
export interface Names {
  /** `sys`, and those fields of its graph and of the graphs around it that a node of its graph names. */
  state: Fields;
  /** All the fields of those graphs. */
  scopes?: Scopes;
  /** The fields of the bodies in its graph, which it cannot name, each with the id of its loop. */
  locals?: ReadonlyMap<string, string>;
  /** Unknown for a node that could not be read. */
  result?: Fields;
}

export function resultOf({ spec, config, intact }: OutlineNode): Fields | undefined {
  if (!intact) return undefined;
  return typeof spec.result === 'function' ? spec.result(config) : spec.result;
}

/** What a source's paths start at, if that is known. */
export function rootFields(source: Source, { state, result }: Names): Fields | undefined {
  const root = rootOf(source);
  return root === 'error' ? errorFields : root === 'result' ? result : state;
}

/** Whether a template over a result or an error finds the name there, or might. */
export function isShadowed(source: Source, { field }: Read, result: Fields | undefined): boolean {
  if (!rootOf(source) || field === null) return false;
  const root = rootFields(source, { state: {}, result });
  return !root || Object.hasOwn(root, field);
}

/** Everything that a node reads or resets is provided by something. */
export function checkNames(node: OutlineNode, names: Names, { findings, doubts }: Parsing): void {
  const inputs = new Set(node.sources.filter(isInput).map(({ name }) => name ?? ''));
  for (const source of node.sources) {
    const reported = new Set<string>();
    for (const read of source.reads) {
      if (findings.isFull) return;
      const { field, by } = read;
      const spelling = JSON.stringify([field, ...read.keys]);
      if (field === null || reported.has(spelling)) continue;
      reported.add(spelling);

      const root = rootOf(source);
      if (root && (by === 'path' || isShadowed(source, read, names.result))) {
        const fields = rootFields(source, names);
        checkKeys({ type: 'object', properties: fields }, `The ${root}`, [field, ...read.keys], source, read, findings);
      } else if (by === 'template' && !isInput(source) && inputs.has(field)) {
        continue;
      } else if (field === 'sys') {
        checkKeys(sysField, '`sys`', read.keys, source, read, findings);
      } else if (!Object.hasOwn(names.state, field) && !doubts.has(field)) {
        const hint = inputs.has(field)
          ? 'It is a mapped input, which only templates outside `inputMapping` see. Read the field that it comes from.'
          : hintForField(field, names, findings, by === 'template' ? inputs : []);
        findings.error('FIELD_UNKNOWN', withinValue(source, read.at), `There is no field ${quote(field)}.`, hint);
      }
    }
  }

  for (const write of node.writes.filter(({ field }) => !Object.hasOwn(names.state, field) && !doubts.has(field))) {
    const hint = hintForField(write.field, names, findings, []);
    findings.error('FIELD_UNKNOWN', write, `There is no field ${quote(write.field)}.`, hint);
  }
}

function hintForField(
  name: string,
  { scopes = [], locals }: Names,
  findings: Findings,
  inputs: Iterable<string>,
): string {
  const loop = locals?.get(name);
  if (loop !== undefined) {
    return `It exists only within a pass of ${quote(loop)}. To use it here, keep it in a field declared outside the loop.`;
  }
  // Listed only if a suggestion is still to be made, since there may be very many.
  function* known() {
    for (const scope of scopes) yield* scope.keys();
    yield 'sys';
    yield* inputs;
  }
  return didYouMean(findings.suggest(name, known()), 'Declare it in `stateSchema`, or write it in an earlier node.');
}

/** A result and `sys` have only the keys that they list. An object in the state may have more than it declares. */
function checkKeys(
  whole: Field,
  name: string,
  keys: Read['keys'],
  source: Source,
  read: Read,
  findings: Findings,
): void {
  let field: Field | undefined = whole;
  for (const [depth, key] of keys.entries()) {
    const properties: Fields | undefined = field && propertiesOf(field);
    field = typeof key === 'number' ? field?.items : properties && own(properties, key);
    if (field || !properties || typeof key === 'number') continue;
    if (read.by === 'template' && TEMPLATE_KEYS.includes(key)) return;

    const known = Object.keys(properties);
    const listed = known.length > 0 ? `Its keys are ${known.slice(0, 20).join(', ')}.` : 'It has no keys.';
    const message = `${name} has no ${quote(keys.slice(0, depth + 1).join('.'))}.`;
    findings.error(
      'FIELD_UNKNOWN',
      withinValue(source, read.at),
      message,
      didYouMean(findings.suggest(key, known), listed),
    );
    return;
  }
}
