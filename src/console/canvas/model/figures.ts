import { type JsonObject, own } from '../../api/json.js';
import type { NodeTypes } from '../../ir/node-types.js';
import { type PlacedNode, bodyKeyOf, listNodes } from '../../ir/nodes.js';
import { idsIn } from '../../ir/references.js';
import { arrange } from './arrange.js';
import { type Box, CARD, GAP, PADDING, type Point, type Seat, boundsOf, minus, plus, seatPorts } from './geometry.js';
import { type Port, portsOf } from './ports.js';

/** A node as it is drawn. Like its place in `layout`, `x` and `y` count from the corner of the loop that it is in. */
export interface Figure extends Box {
  /** Unique even where ids are not. */
  key: string;
  placed: PlacedNode;
  name: string;
  /** The start of a body is only a `dot`. */
  shape: 'card' | 'container' | 'dot';
  ports: Port[];
  seats: Seat[];
  /** Whether an edge may lead to it. */
  enterable: boolean;
  parent?: Figure;
  children: Figure[];
}

const EMPTY_BODY = { width: 400, height: 104 };

/** React Flow puts ids into selectors as they are, so what would break one is escaped. */
export const keyOf = (id: string) => id.replace(/["\\%\n\r\f]/g, encodeURIComponent) || '%';

/** Each comes before those in its body. With `afresh`, the places in `layout` are ignored. */
export function figuresOf(ir: JsonObject, types: NodeTypes, { afresh = false } = {}): Figure[] {
  const figures = new Map<PlacedNode | undefined, Figure>();
  const seen = new Map<string, number>();
  const stored = new Map<Figure, Point>();

  for (const placed of listNodes(ir, types)) {
    const twins = seen.get(placed.id) ?? 0;
    seen.set(placed.id, twins + 1);
    const figure = outline(ir, types, placed, figures.get(placed.parent));
    if (twins > 0) figure.key += `%~${twins}`;
    figure.parent?.children.push(figure);
    figures.set(placed, figure);

    const [x, y] = ['x', 'y'].map((axis) => own(own(ir.layout, placed.id), axis));
    if (!afresh && twins === 0 && typeof x === 'number' && typeof y === 'number') stored.set(figure, { x, y });
  }
  const all = [...figures.values()];
  place(childrenOf(all, undefined), stored, { x: 0, y: 0 });
  return all;
}

function outline(ir: JsonObject, types: NodeTypes, placed: PlacedNode, parent: Figure | undefined): Figure {
  const flow = types.get(placed.type)?.flow;
  const enterable = flow !== 'START';
  // Nothing much can fail in a start or an end, so they offer no exit for it.
  const ports = portsOf(ir, placed, types).filter(
    ({ exit, written }) => written || exit !== 'errorNext' || (flow !== 'START' && flow !== 'END'),
  );
  const { seats, height } = seatPorts(ports);
  const isDot = parent && !enterable && height === CARD.height;
  const shape = bodyKeyOf(types, placed.type) !== undefined ? 'container' : isDot ? 'dot' : 'card';
  const name = idsIn(placed.node.name)[0] || placed.id;
  const box = { x: 0, y: 0, width: shape === 'dot' ? CARD.height : CARD.width, height };
  return { key: keyOf(placed.id), placed, name, shape, ports, seats, enterable, parent, children: [], ...box };
}

/** Nodes with no stored place go below those that have one. */
function place(siblings: Figure[], stored: Map<Figure, Point>, corner: Point): void {
  const shifts = new Map(siblings.map((figure) => [figure, enclose(figure, stored)]));
  const fixed = siblings.filter((figure) => stored.has(figure));
  for (const figure of fixed) Object.assign(figure, minus(stored.get(figure)!, shifts.get(figure)!));

  const loose = siblings.filter((figure) => !stored.has(figure));
  const indexes = new Map(loose.map(({ key }, index) => [key, index]));
  const pieces = loose.map(({ width, height, ports }) => ({
    width,
    height,
    next: ports.flatMap(({ targets }) => targets.flatMap((id) => indexes.get(keyOf(id)) ?? [])),
  }));
  const taken = boundsOf(fixed);
  const origin = fixed.length > 0 ? { x: taken.x, y: taken.y + taken.height + GAP.y } : corner;
  for (const [index, point] of arrange(pieces).entries()) Object.assign(loose[index]!, plus(origin, point));
}

/** Sizes a container around its nodes, and gives how far it had to grow to the left and upwards. */
function enclose(figure: Figure, stored: Map<Figure, Point>): Point {
  if (figure.shape !== 'container') return { x: 0, y: 0 };
  const corner = { x: PADDING, y: figure.height + PADDING / 2 };
  place(figure.children, stored, corner);
  const content = figure.children.length > 0 ? boundsOf(figure.children) : { ...corner, width: 0, height: 0 };
  const shift = { x: Math.max(0, corner.x - content.x), y: Math.max(0, corner.y - content.y) };
  for (const child of figure.children) Object.assign(child, plus(child, shift));
  figure.width = Math.max(EMPTY_BODY.width, content.x + shift.x + content.width + PADDING);
  figure.height = Math.max(figure.height + EMPTY_BODY.height, content.y + shift.y + content.height + PADDING + 8);
  return shift;
}

/** The nodes of a container, or for undefined those of the workflow itself. */
export const childrenOf = (figures: Figure[], parent: Figure | undefined) =>
  figures.filter((figure) => figure.parent === parent);

/** Where its corner is on the canvas. */
export function cornerOf(figure: Figure | undefined): Point {
  return figure ? plus(cornerOf(figure.parent), figure) : { x: 0, y: 0 };
}

export const boxOf = (figure: Figure): Box => ({ ...cornerOf(figure), width: figure.width, height: figure.height });

/** Whether it is one of these, or inside one. */
export function isWithin(figure: Figure | undefined, others: Figure[]): boolean {
  return figure !== undefined && (others.includes(figure) || isWithin(figure.parent, others));
}

export const outermost = (figures: Figure[]) => figures.filter(({ parent }) => !isWithin(parent, figures));
