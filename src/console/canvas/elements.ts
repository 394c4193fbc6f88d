/** What React Flow is given. All of it is plain data, so that `useUnchanged` can tell what has changed. */
import { type Edge, type Node, Position } from '@xyflow/react';
import type { Finding } from '../ir/finding.js';
import type { NodeTypes } from '../ir/node-types.js';
import type { Light, Lights } from './lights.js';
import type { Detour } from './model/detour.js';
import { type Figure, keyOf } from './model/figures.js';
import { CARD, type Seat } from './model/geometry.js';
import type { Link } from './model/links.js';
import { summaryOf } from './model/summary.js';
import { lookOf } from './node-look.js';

type Face = Pick<Figure, 'name' | 'shape' | 'seats' | 'enterable'> & {
  type: string;
  summary: string;
  findings: Finding[];
  light?: Light;
  /** It is in a loop, where its steps are counted from the first. */
  repeats: boolean;
  /** What is being dragged would land in it. */
  receiving?: boolean;
};

export type CardNode = Node<Face, 'card'>;
/** `below` is how far each end's node reaches under it, which an edge that goes back has to clear. */
export type LinkEdge = Edge<
  { below: [number, number]; state: 'plain' | 'taken' | 'untaken'; isError: boolean; detour?: Detour },
  'link'
>;

const PORT_SIZE = 10;
const SPARE_INSET = 28;

/** The middle of a port, from its node's corner. */
export function portPoint({ seat, y }: Seat, width: number, height: number) {
  return seat === 'spare' ? { x: width - SPARE_INSET, y: height } : { x: width, y };
}

export function nodesOf(figures: Figure[], types: NodeTypes, findings: Finding[] = []): CardNode[] {
  const byNode = Map.groupBy(findings, ({ nodeId }) => nodeId);
  return figures.map((figure) => {
    const { key, placed, name, shape, seats, enterable, parent, x, y, width, height } = figure;
    const { title } = lookOf(placed.type);
    const handle = (point: { x: number; y: number }) => ({
      x: point.x - PORT_SIZE / 2,
      y: point.y - PORT_SIZE / 2,
      width: PORT_SIZE,
      height: PORT_SIZE,
    });
    return {
      id: key,
      type: 'card',
      parentId: parent?.key,
      position: { x, y },
      width,
      height,
      measured: { width, height },
      ariaLabel: `${name} (${title})`,
      handles: [
        { type: 'target', position: Position.Left, ...handle({ x: 0, y: CARD.height / 2 }) },
        ...seats.map((seat) => ({
          id: keyOf(seat.exit),
          type: 'source' as const,
          position: seat.seat === 'spare' ? Position.Bottom : Position.Right,
          ...handle(portPoint(seat, width, height)),
        })),
      ],
      data: {
        name,
        shape,
        seats,
        enterable,
        type: placed.type,
        summary: summaryOf(placed, types) || title,
        findings: byNode.get(placed.id) ?? [],
        repeats: parent !== undefined,
      },
    };
  });
}

export function edgeOf({ key, from, port, to, detour }: Link, lights: Lights | undefined): LinkEdge {
  const taken = lights?.get(from.placed.id)?.exits.includes(port.exit);
  const state = taken ? 'taken' : lights?.size ? 'untaken' : 'plain';
  const seat = from.seats.find(({ exit }) => exit === port.exit)!;
  return {
    id: key,
    type: 'link',
    source: from.key,
    sourceHandle: keyOf(port.exit),
    target: to.key,
    ariaLabel: `${from.name} to ${to.name}${port.exit === 'next' ? '' : `: ${port.label}`}${taken ? ' (taken)' : ''}`,
    data: {
      below: [from.height - seat.y, to.height - CARD.height / 2],
      state,
      isError: port.exit === 'errorNext',
      detour,
    },
  };
}
