import { Graph, layout } from '@dagrejs/dagre';
import { GAP, type Point, type Size, boundsOf } from './geometry.js';

export interface Piece extends Size {
  /** The indexes of the pieces that it leads to, in the order of its ports. */
  next: number[];
}

const REMEMBERED = 100;
const remembered = new Map<string, Point[]>();

/** A place for each piece, from left to right. Most edits change no size or link, and so cost no new layout. */
export function arrange(pieces: Piece[]): Point[] {
  if (pieces.length === 0) return [];
  const key = JSON.stringify(pieces);
  const places = remembered.get(key) ?? layOut(pieces);
  remembered.delete(key);
  remembered.set(key, places);
  if (remembered.size > REMEMBERED) remembered.delete(remembered.keys().next().value!);
  return places;
}

function layOut(pieces: Piece[]): Point[] {
  const graph = new Graph();
  graph.setGraph({ rankdir: 'LR', ranksep: GAP.x, nodesep: GAP.y, edgesep: GAP.y });
  const boxes = pieces.map(({ width, height }) => ({ x: 0, y: 0, width, height }));
  for (const [index, box] of boxes.entries()) graph.setNode(`n${index}`, box);
  for (const [index, { next }] of pieces.entries()) {
    for (const target of next) if (target !== index) graph.setEdge(`n${index}`, `n${target}`, {});
  }
  layout(graph);

  // dagre knows nothing of ports. A mirror image is as good to it, so take the one with more branches in their order.
  const turns = pieces.flatMap(({ next }) =>
    next.slice(1).map((to, at) => Math.sign(boxes[to]!.y - boxes[next[at]!]!.y)),
  );
  const down = turns.reduce((sum, turn) => sum + turn, 0) < 0 ? -1 : 1;
  const corners = boxes.map((box) => ({ ...box, x: box.x - box.width / 2, y: down * box.y - box.height / 2 }));
  const origin = boundsOf(corners);
  return corners.map(({ x, y }) => ({ x: Math.round(x - origin.x), y: Math.round(y - origin.y) }));
}
