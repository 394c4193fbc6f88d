import { type JsonObject, isObject } from '../api/json.js';
import type { NodeTypes } from './node-types.js';
import { listNodes, withValueAt } from './nodes.js';
import { graphPathOf, rewire, withGraph } from './references.js';

/** Changes a node's id, and every exit, edge, wait and place in the layout that names it. Of two with one id, the first's. */
export function renameNode(ir: JsonObject, types: NodeTypes, from: string, to: string): JsonObject {
  const placed = listNodes(ir, types).find(({ id }) => id === from);
  if (!placed || from === to) return ir;

  const renamed = withGraph(withValueAt(ir, [...placed.path, 'id'], to), graphPathOf(placed), (graph) =>
    rewire(graph, types, (id) => (id === from ? to : id)),
  );
  if (!isObject(ir.layout)) return renamed;
  // The layout also holds what is no node, such as an imported note. One that has the new id is kept under the old.
  const swap = (key: string) => (key === from ? to : key === to ? from : key);
  return { ...renamed, layout: Object.fromEntries(Object.entries(ir.layout).map(([key, at]) => [swap(key), at])) };
}
