import { type Json, own } from '../api/json.js';
import { type PlacedNode, withValueAt } from '../ir/nodes.js';
import { listIn, textsIn } from './loose.js';
import { type Slot, slotAt } from './slot.js';

/** A graph's `edges` mean the same as `next`, so one picker shows both. An edge stays an edge until it is taken out. */
export function nextSlot(ir: Slot, { id, path }: PlacedNode): Slot {
  const next = slotAt(ir, ...path, 'next');
  const graph = slotAt(ir, ...path.slice(0, -2));
  const edges = listIn(own(graph.value, 'edges'));
  const targetsOf = (edge: Json) => (own(edge, 'from') === id ? textsIn(own(edge, 'to')) : []);
  const byEdge = edges.flatMap(targetsOf);
  if (byEdge.length === 0) return next;

  const written = textsIn(next.value);
  return {
    at: next.at,
    value: [...written, ...byEdge],
    set(value) {
      const picked = textsIn(value);
      const direct = picked.filter((target) => written.includes(target) || !byEdge.includes(target));
      const kept = edges.filter((edge) => targetsOf(edge).every((target) => picked.includes(target)));
      const changed = picked.length === 0 ? value : direct.length > 1 ? direct : direct[0];
      graph.set(withValueAt(withValueAt(graph.value, ['edges'], kept), [...path.slice(-2), 'next'], changed));
    },
  };
}
