/** A fragment is a piece of a workflow, `{ nodes, edges, layout }`. It is what the clipboard holds. */
import { type JsonObject, isObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { listNodes, withValueAt } from '../../ir/nodes.js';
import { entriesOf, rewire, withGraph } from '../../ir/references.js';
import { type Figure, childrenOf, cornerOf, figuresOf, isWithin, outermost } from '../model/figures.js';
import { type Point, boundsOf, freePlace, minus, plus } from '../model/geometry.js';
import { edgeTargetsOf } from '../model/ports.js';
import type { Addition } from './add.js';
import { type Draft, bodyPathOf, idMaker, pinned, withNodes, withPlaces } from './draft.js';
import { makeRoom } from './make-room.js';
import { setTargets } from './set-targets.js';

/** These nodes with their bodies, and without the links that lead out of them. */
export function fragmentOf(draft: Draft, chosen: Figure[]): JsonObject {
  const tops = outermost(chosen);
  const ids = new Set(tops.map(({ placed }) => placed.id));
  const nodes = tops.map(({ placed }) => placed.node);
  const edges = tops.flatMap(({ placed }) => edgeTargetsOf(draft.ir, placed).map((to) => ({ from: placed.id, to })));
  const inside = draft.figures.filter((figure) => isWithin(figure, tops));
  const layout = entriesOf(draft.ir.layout).filter(([id]) => inside.some(({ placed }) => placed.id === id));
  return withPlaces(
    rewire({ nodes, edges, layout: Object.fromEntries(layout) }, draft.types, (id) => (ids.has(id) ? id : undefined)),
    inside.map((figure) => [figure.placed.id, tops.includes(figure) ? cornerOf(figure) : figure]),
  );
}

/** Undefined for text that holds no nodes. A whole workflow will do. */
export function readFragment(text: string, types: NodeTypes): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && listNodes(value, types).length > 0 ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Adds a fragment at or below a point of the canvas. Its nodes get new ids where theirs are taken. */
export function paste(draft: Draft, fragment: JsonObject, parent: Figure | undefined, point: Point): Addition {
  const fresh = withFreshIds(fragment, draft);
  const bounds = boundsOf(childrenOf(figuresOf(fresh, draft.types), undefined));
  const place = freePlace({ ...bounds, ...minus(point, cornerOf(parent)) }, childrenOf(draft.figures, parent));
  const { ir, ids } = insert(draft, fresh, parent, minus(place, bounds));
  return { ir: makeRoom(draft, ir), ids };
}

/** Adds a fragment with the ids that it has, moved by `offset`. */
export function insert(draft: Draft, fragment: JsonObject, parent: Figure | undefined, offset: Point): Addition {
  const figures = figuresOf(fragment, draft.types);
  const tops = childrenOf(figures, undefined);
  const at = bodyPathOf(parent?.placed, draft.types);
  let ir = withNodes(
    pinned(draft),
    at,
    tops.map(({ placed }) => placed.node),
  );

  const all = listNodes(ir, draft.types);
  for (const {
    placed,
    ports: [port],
  } of tops) {
    const added = all.findLast(({ node }) => node === placed.node)!;
    if (port?.exit === 'next') ir = setTargets(ir, added, port, port.targets);
  }
  for (const { placed } of figures) ir = withValueAt(ir, ['layout', placed.id], own(fragment.layout, placed.id));
  ir = withPlaces(
    ir,
    figures.map((figure) => [figure.placed.id, figure.parent ? figure : plus(figure, offset)]),
  );
  return { ir, ids: tops.map(({ placed }) => placed.id) };
}

function withFreshIds(fragment: JsonObject, draft: Draft): JsonObject {
  const { types } = draft;
  const makeId = idMaker(draft);
  const nodes = listNodes(fragment, types).map((placed) => ({ placed, id: makeId(placed.id) }));
  const fresh = new Map(nodes.toReversed().map(({ placed, id }) => [placed.id, id]));

  let result = nodes.reduce((ir, { placed, id }) => withValueAt(ir, [...placed.path, 'id'], id), fragment);
  for (const container of new Set(nodes.map(({ placed }) => placed.parent))) {
    result = withGraph(result, bodyPathOf(container, types), (graph) => rewire(graph, types, (id) => fresh.get(id)));
  }
  const layout = entriesOf(fragment.layout).flatMap(([id, at]) =>
    fresh.has(id) ? [[fresh.get(id)!, at] as const] : [],
  );
  return { ...result, layout: Object.fromEntries(layout) };
}
