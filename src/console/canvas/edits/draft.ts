import { type Json, type JsonObject, isObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { type Path, type PlacedNode, bodyKeyOf, listNodes } from '../../ir/nodes.js';
import { entriesOf, listOf, withGraph } from '../../ir/references.js';
import type { Figure } from '../model/figures.js';
import type { Point } from '../model/geometry.js';

/** What an edit starts from. `figures` are those of `ir`. */
export interface Draft {
  ir: JsonObject;
  types: NodeTypes;
  figures: Figure[];
}

/** Writes places into the layout, and keeps whatever else it holds. */
export function withPlaces(ir: JsonObject, places: (readonly [id: string, Point])[]): JsonObject {
  const layout = new Map(entriesOf(ir.layout));
  for (const [id, { x, y }] of places) {
    const entry = own(ir.layout, id);
    layout.set(id, { ...(isObject(entry) && entry), x: Math.round(x), y: Math.round(y) });
  }
  return { ...ir, layout: Object.fromEntries(layout) };
}

/** Stores where every node is shown, so that an edit does not make the others jump. Of two with one id, the first counts. */
export function pinned({ ir, figures }: Pick<Draft, 'ir' | 'figures'>): JsonObject {
  const firsts = new Map<string, Point>();
  for (const figure of figures) if (!firsts.has(figure.placed.id)) firsts.set(figure.placed.id, figure);
  return withPlaces(ir, [...firsts]);
}

/** The path of a container's body, or for undefined of the workflow itself. */
export function bodyPathOf(container: PlacedNode | undefined, types: NodeTypes): Path {
  return container ? [...container.path, bodyKeyOf(types, container.type)!] : [];
}

export function withNodes(ir: JsonObject, at: Path, nodes: Json[]): JsonObject {
  return withGraph(ir, at, (graph) => ({ ...graph, nodes: [...listOf(graph.nodes), ...nodes] }));
}

/** Gives ids that nothing has, nor any exit still names: the one asked for if it is free, or else `name_2` and so on. */
export function idMaker({ ir, types, figures }: Draft): (wanted: string) => string {
  const taken = new Set([
    ...listNodes(ir, types).map(({ id }) => id),
    ...entriesOf(ir.layout).map(([id]) => id),
    ...figures.flatMap(({ ports }) => ports.flatMap(({ targets }) => targets)),
  ]);
  return (wanted) => {
    let id = wanted;
    for (let count = 2; taken.has(id); count++) id = `${wanted.replace(/_\d+$/, '')}_${count}`;
    taken.add(id);
    return id;
  };
}
