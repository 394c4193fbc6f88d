import { type Json, isJsonObject, own } from '../base/json.js';
import type { Field, Fields } from './field.js';
import type { Graph, GraphNode, Workflow } from './workflow.js';

/** What one node adds to the output of a run. */
export interface OutputShare {
  node: GraphNode;
  keys: string[];
  isState: boolean;
}

export function outputShares(graph: Graph): OutputShare[] {
  const state = [...graph.fields].filter(([, field]) => !isLeftOut(field)).map(([name]) => name);
  const sharesIn = (inner: Graph): OutputShare[] =>
    inner.nodes.flatMap((node) => {
      if (node.body) return sharesIn(node.body);
      const share = node.spec.output?.(node.config);
      if (!share || (inner !== graph && !share.alone)) return [];
      return [{ node, keys: share.keys === 'state' ? state : share.keys, isState: share.keys === 'state' }];
    });
  return sharesIn(graph);
}

/** The keys that a run's output can have. */
export function outputFields({ graph }: Pick<Workflow, 'graph'>): Fields {
  const lists = new Set(outputShares(graph).map(({ keys }) => keys));
  return Object.fromEntries([...lists].flat().map((name) => [name, { type: 'any' }]));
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

export function isLeftOut({ sensitive, items }: Field): boolean {
  return sensitive === true || (items !== undefined && isLeftOut(items));
}
