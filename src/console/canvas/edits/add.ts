import type { JsonObject } from '../../api/json.js';
import { type Figure, childrenOf, cornerOf, figuresOf } from '../model/figures.js';
import { GAP, type Point, freePlace, minus } from '../model/geometry.js';
import type { Link } from '../model/links.js';
import type { Port } from '../model/ports.js';
import { type Draft, bodyPathOf, idMaker, pinned, withNodes, withPlaces } from './draft.js';
import { makeRoom } from './make-room.js';
import { newNode } from './new-node.js';
import { setTargets } from './set-targets.js';

export interface Addition {
  ir: JsonObject;
  ids: string[];
}

/** Adds a node with its corner at a point of the canvas. With `avoiding`, it goes below whatever is there. */
export function addAt(
  draft: Draft,
  type: string,
  parent: Figure | undefined,
  point: Point,
  avoiding = false,
): Addition {
  const { ir, added } = append(draft, type, parent);
  const wanted = minus(point, cornerOf(parent));
  const place = avoiding ? freePlace({ ...added, ...wanted }, childrenOf(draft.figures, parent)) : wanted;
  return { ir: makeRoom(draft, withPlaces(ir, [[added.placed.id, place]])), ids: [added.placed.id] };
}

/** Adds a node after another, or on one edge. If it can go on, it leads to whatever it came in front of. */
export function addAfter(draft: Draft, type: string, { from, ...link }: Pick<Link, 'from'> & Partial<Link>): Addition {
  const { ir: appended, added } = append(draft, type, from.parent);
  let ir = appended;
  const { id } = added.placed;
  const [onward] = mainPorts(added);
  const port = added.enterable ? (link.port ?? portFor(from, onward !== undefined)) : undefined;
  const displaced = port && onward ? (link.to ? [link.to.placed.id] : port.targets) : [];

  if (port) {
    const targets = port.targets.map((target) => (displaced.includes(target) ? id : target));
    ir = setTargets(ir, from.placed, port, [...new Set([...targets, id])]);
  }
  if (onward) ir = setTargets(ir, added.placed, onward, displaced);

  const box = { ...added, x: port ? from.x + from.width + GAP.x : from.x, y: from.y };
  const siblings = childrenOf(draft.figures, from.parent);
  const ahead = siblings.filter(({ x }) => x >= from.x + from.width);
  const isTight = ahead.some(({ placed, x }) => displaced.includes(placed.id) && x < box.x + box.width + GAP.x);
  const pushed = isTight ? ahead : [];
  const staying = siblings.filter((other) => !pushed.includes(other));
  ir = withPlaces(ir, [
    ...pushed.map(({ placed, x, y }) => [placed.id, { x: x + added.width + GAP.x, y }] as const),
    [id, freePlace(box, staying)],
  ]);
  return { ir: makeRoom(draft, ir), ids: [id] };
}

const mainPorts = ({ ports }: Figure) => ports.filter(({ exit }) => exit !== 'errorNext');

/** `next` if the new node can be put into it, and otherwise the first exit that leads nowhere yet. */
function portFor(from: Figure, goesOn: boolean): Port | undefined {
  const ports = mainPorts(from);
  if (goesOn && ports[0]?.exit === 'next') return ports[0];
  return ports.find(({ targets }) => targets.length === 0) ?? ports[0];
}

function append(draft: Draft, type: string, parent: Figure | undefined) {
  const node = newNode(type, draft.types, idMaker(draft));
  const ir = withNodes(pinned(draft), bodyPathOf(parent?.placed, draft.types), [node]);
  return { ir, added: figuresOf(ir, draft.types).find(({ placed }) => placed.id === node.id)! };
}
