import { type Json, isJsonObject } from '../../base/json.js';
import { hasNext } from '../document.js';
import { type Place, didYouMean, quote, within } from '../findings.js';
import { type OutlineNode, type Parsing, doubt } from './outline.js';

/** Fills in the exits of one graph's nodes, from their own keys and from `edges`. */
export function linkNodes(nodes: OutlineNode[], edges: Json | undefined, graph: Place, parsing: Parsing): void {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const [index, edge] of (Array.isArray(edges) ? edges : []).entries()) {
    if (parsing.findings.isFull) break;
    addEdge(edge, within(graph, 'edges', index), byId, parsing);
  }

  for (const node of nodes) {
    const exits = new Map([...node.exits.keys()].map((exit) => [exit, new Set<string>()]));
    for (const link of node.links) {
      if (byId.has(link.to)) exits.get(link.exit)?.add(link.to);
      else {
        reportUnknown(link.to, link, byId, parsing);
        node.intact = false;
      }
    }
    const ordered = [...exits].toSorted(([a], [b]) => exitOrder(a) - exitOrder(b));
    node.exits = new Map(ordered.map(([exit, targets]) => [exit, [...targets]]));
  }
}

/** The order of exits decides ranks, so it must not depend on whether `next` was written as a key or as an edge. */
function exitOrder(exit: string): number {
  return exit === 'next' ? 0 : exit === 'errorNext' ? 2 : 1;
}

function addEdge(edge: Json, place: Place, byId: ReadonlyMap<string, OutlineNode>, parsing: Parsing): void {
  if (!isJsonObject(edge)) return;
  const { from, to } = edge;
  const node = typeof from === 'string' ? byId.get(from) : undefined;
  if (node && hasNext(node.spec) && typeof to === 'string') {
    node.exits.set('next', []);
    node.links.push({ ...within(place, 'to'), nodeId: node.id, exit: 'next', to });
    return;
  }

  doubt(to, parsing.doubts);
  if (!node) {
    const meant = typeof from === 'string' ? reportUnknown(from, within(place, 'from'), byId, parsing) : undefined;
    const source = meant === undefined ? undefined : byId.get(meant);
    if (source) source.intact = false;
  } else if (hasNext(node.spec)) {
    node.intact = false;
  } else {
    parsing.findings.error(
      'IR_INVALID',
      { ...within(place, 'from'), nodeId: node.id },
      `An edge means \`next\`, which ${quote(node.id)} cannot have as a node of type ${node.spec.type}.`,
      node.spec.flow === 'end' ? 'Remove the edge.' : 'Remove the edge, and name the node in one of its branches.',
    );
  }
}

function reportUnknown(
  id: string,
  place: Place,
  byId: ReadonlyMap<string, OutlineNode>,
  { findings, nodeIds, doubts }: Parsing,
): string | undefined {
  if (nodeIds.has(id)) {
    const hint = 'No edge crosses a loop. Lead to the loop itself, or to an end within its body.';
    findings.error('EDGE_TARGET_UNKNOWN', place, `The node ${quote(id)} is in another graph.`, hint);
    return undefined;
  }
  const meant = findings.suggest(id, byId.keys());
  doubt(meant, doubts);
  const hint = didYouMean(meant, 'Add that node, or name one that exists.');
  findings.error('EDGE_TARGET_UNKNOWN', place, `There is no node ${quote(id)}.`, hint);
  return meant;
}
