/**
 * A draft is kept as the JSON that it is, and may be wrong in any way. An edit copies only the path to what it changes,
 * so all else stays as it was written, and an unchanged node stays the same object.
 */
import { type Json, type JsonObject, isObject, own, withKey } from '../api/json.js';
import type { NodeTypes } from './node-types.js';

export type Path = (string | number)[];

export interface PlacedNode {
  id: string;
  type: string;
  node: JsonObject;
  /** From the top of the IR, such as `['nodes', 2, 'body', 'nodes', 0]`. */
  path: Path;
  /** The node whose body it is in. */
  parent?: PlacedNode;
}

/** Every node that has an id, each before those of its body. */
export function listNodes(ir: JsonObject, types: NodeTypes): PlacedNode[] {
  function within(graph: Json | undefined, at: Path, parent?: PlacedNode): PlacedNode[] {
    const nodes = own(graph, 'nodes');
    return (Array.isArray(nodes) ? nodes : []).flatMap((node, index) => {
      if (!isObject(node) || typeof node.id !== 'string') return [];
      const type = typeof node.type === 'string' ? node.type : '';
      const placed = { id: node.id, type, node, path: [...at, 'nodes', index], parent };
      const key = bodyKeyOf(types, type);
      return key === undefined ? [placed] : [placed, ...within(own(node, key), [...placed.path, key], placed)];
    });
  }
  return within(ir, []);
}

/** What a key of a node means, such as `{ part: 'template' }`. */
export function markOf(schema: Json | undefined): JsonObject | undefined {
  const mark = own(schema, 'x-weft');
  return isObject(mark) ? mark : undefined;
}

export function bodyKeyOf(types: NodeTypes, type: string): string | undefined {
  const properties = own(types.get(type)?.configSchema, 'properties');
  return Object.keys(isObject(properties) ? properties : {}).find(
    (key) => markOf(own(properties, key))?.part === 'body',
  );
}

export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce((at, key) => (Array.isArray(at) ? at[Number(key)] : own(at, String(key))), root);
}

/** A copy with the value at this path, or for undefined without it. What is missing on the way is made. */
export function withValueAt<Root extends Json | undefined>(
  root: Root,
  [key, ...rest]: Path,
  value: Json | undefined,
): Root {
  if (key === undefined) return value as Root;
  const inner = withValueAt(valueAt(root, [key]), rest, value);
  if (typeof key === 'string') return withKey(isObject(root) ? root : {}, key, inner) as Root;
  return (Array.isArray(root) ? root : []).toSpliced(key, 1, ...(inner === undefined ? [] : [inner])) as Root;
}
