import { type Json, isJsonObject, own } from '../base/json.js';
import type { Field, Fields } from './field.js';
import type { Graph, Workflow } from './workflow.js';

/** The keys that a run's output can have. */
export function outputFields({ graph }: Pick<Workflow, 'graph'>): Fields {
  const state = [...graph.fields].filter(([, field]) => !isLeftOut(field)).map(([name]) => name);
  const keysIn = (inner: Graph): string[] =>
    inner.nodes.flatMap(({ spec, config, body }) => {
      if (body) return keysIn(body);
      const share = spec.output?.(config);
      if (!share || (inner !== graph && !share.alone)) return [];
      return share.keys === 'state' ? state : share.keys;
    });
  return Object.fromEntries(keysIn(graph).map((name) => [name, { type: 'any' }]));
}

/** What an end gives of a field by default. Undefined if it gives nothing. */
export function withoutSensitive(value: Json, field: Field | undefined): Json | undefined {
  if (!field) return value;
  if (isLeftOut(field)) return undefined;
  const { items, properties } = field;
  if (items && Array.isArray(value)) return value.map((item) => withoutSensitive(item, items) ?? null);
  if (!properties || !isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, member]) => {
      const kept = withoutSensitive(member, own(properties, name));
      return kept === undefined ? [] : [[name, kept]];
    }),
  );
}

function isLeftOut({ sensitive, items }: Field): boolean {
  return sensitive === true || (items !== undefined && isLeftOut(items));
}
