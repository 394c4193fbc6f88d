import { type JsonObject, own } from '../../api/json.js';
import { type PlacedNode, valueAt, withValueAt } from '../../ir/nodes.js';
import { emptied, graphPathOf, idsIn } from '../../ir/references.js';
import { type Port, edgeTargetsOf } from '../model/ports.js';

/** Makes a port lead to just these nodes, in the form that the author used: an id, a list or `edges`. */
export function setTargets(ir: JsonObject, placed: PlacedNode, port: Port, targets: string[]): JsonObject {
  const at = [...placed.path, ...port.path];
  const written = valueAt(ir, at);
  const before = idsIn(written);
  const edgesAt = [...graphPathOf(placed), 'edges'];
  const edges = port.exit === 'next' ? valueAt(ir, edgesAt) : undefined;
  let inKey = targets;

  if (Array.isArray(edges)) {
    const inEdges = edgeTargetsOf(ir, placed);
    const rest = targets.filter((id) => before.includes(id) || !inEdges.includes(id));
    const kept = edges.filter(
      (edge) => own(edge, 'from') !== placed.id || targets.some((id) => id === own(edge, 'to')),
    );
    const added = written === undefined ? rest.map((to) => ({ from: placed.id, to })) : [];
    if (added.length > 0 || kept.length < edges.length) ir = withValueAt(ir, edgesAt, [...kept, ...added]);
    inKey = written === undefined ? [] : rest;
  }

  if (inKey.length === before.length && inKey.every((id, index) => id === before[index])) return ir;
  const asList = inKey.length > 1 || (Array.isArray(written) && written.length > 0);
  return withValueAt(ir, at, inKey.length === 0 ? emptied(port) : asList ? inKey : inKey[0]);
}
