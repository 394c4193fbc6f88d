/** Where a node names other nodes. That is known only from the marks in its type's schema. */
import { type Json, type JsonObject, isObject, own } from '../api/json.js';
import type { NodeTypes } from './node-types.js';
import { type Path, markOf, valueAt, withValueAt } from './nodes.js';

export interface Reference {
  part: 'targets' | 'awaited';
  /** Within the node. The key need not be written yet. */
  path: Path;
  required: boolean;
}

const EXIT = { 'x-weft': { part: 'targets' } };
const UNKNOWN_TYPE = { properties: { next: EXIT, errorNext: EXIT } };

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const entriesOf = (value: Json | undefined) => Object.entries(isObject(value) ? value : {});
export const idsIn = (value: Json | undefined) => [value].flat().filter((id) => typeof id === 'string');

export function referencesOf(node: Json, types: NodeTypes): Reference[] {
  const type = own(node, 'type');
  const found = find((typeof type === 'string' && types.get(type)?.configSchema) || UNKNOWN_TYPE, node, [], true);
  // The options of a union may share a key.
  return [...new Map(found.map((reference) => [JSON.stringify(reference.path), reference])).values()];
}

function find(schema: Json | undefined, value: Json | undefined, path: Path, required: boolean): Reference[] {
  const part = markOf(schema)?.part;
  if (part === 'targets' || part === 'awaited') return [{ part, path, required }];
  if (part !== undefined || !isObject(schema) || value === undefined) return [];

  const properties = own(schema, 'properties');
  const options = [...listOf(schema.anyOf), ...listOf(schema.oneOf)].filter((option) => couldFit(option, value));
  const keys = isObject(value) ? new Set([...entriesOf(properties), ...entriesOf(value)].map(([key]) => key)) : [];
  return [
    ...options.flatMap((option) => find(option, value, path, required)),
    ...listOf(value).flatMap((item, index) => find(schema.items, item, [...path, index], true)),
    ...[...keys].flatMap((key) => {
      const known = own(properties, key);
      const needed = !known || listOf(schema.required).includes(key);
      return find(known ?? schema.additionalProperties, own(value, key), [...path, key], needed);
    }),
  ];
}

function couldFit(option: Json, value: Json): boolean {
  return entriesOf(own(option, 'properties')).every(([key, schema]) =>
    [undefined, own(value, key)].includes(own(schema, 'const')),
  );
}

/** An exit that loses its last target is taken out if it may be, since `[]` would say that the path ends on purpose. */
export function emptied({ part, required }: Reference): Json | undefined {
  return part === 'targets' && required ? [] : undefined;
}

/** Gives each id that one graph's exits, waits and edges name the id that `change` has for it, or else drops it. */
export function rewire(graph: JsonObject, types: NodeTypes, change: (id: string) => string | undefined): JsonObject {
  const changed = (id: Json | undefined) => (typeof id === 'string' ? change(id) : id);

  function rewireNode(node: Json): Json {
    return referencesOf(node, types).reduce((result, reference) => {
      const written = valueAt(node, reference.path);
      if (idsIn(written).every((id) => change(id) === id)) return result;
      const ids = (Array.isArray(written) ? written : [written]).map(changed).filter((id) => id !== undefined);
      const kept = Array.isArray(written) ? ids : ids[0];
      return withValueAt(result, reference.path, ids.length > 0 ? kept : emptied(reference));
    }, node);
  }

  function rewireEdge(edge: Json): Json[] {
    if (!isObject(edge)) return [edge];
    const ends = ['from', 'to'].filter((end) => changed(edge[end]) !== edge[end]);
    if (ends.some((end) => changed(edge[end]) === undefined)) return [];
    return [ends.reduce((result, end) => withValueAt(result, [end], changed(edge[end])), edge)];
  }

  return {
    ...graph,
    ...(Array.isArray(graph.nodes) && { nodes: graph.nodes.map(rewireNode) }),
    ...(Array.isArray(graph.edges) && { edges: graph.edges.flatMap(rewireEdge) }),
  };
}

/** Changes the graph at this path: the workflow itself, or a body. */
export function withGraph(ir: JsonObject, at: Path, change: (graph: JsonObject) => JsonObject): JsonObject {
  const graph = valueAt(ir, at);
  return withValueAt(ir, at, change(isObject(graph) ? graph : {}));
}

/** The path of the graph that a node is in. */
export const graphPathOf = ({ path }: { path: Path }): Path => path.slice(0, -2);
