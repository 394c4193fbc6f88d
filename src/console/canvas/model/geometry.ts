/** Sizes are worked out and never measured, so that a layout is known before anything is drawn. */
import type { Port } from './ports.js';

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
export type Box = Point & Size;

export const CARD = { width: 220, height: 56 };
const ROW_HEIGHT = 24;
/** Between a loop's wall and its nodes. */
export const PADDING = 24;
export const GAP = { x: 56, y: 36 };

/**
 * Where each port is. A lone `next` is beside the name, an unused `errorNext` is spare and keeps out of the way, and
 * each of the others has a row.
 */
export function seatPorts(ports: Port[]) {
  const chooses = ports.some(({ exit }) => exit !== 'next' && exit !== 'errorNext');
  let rows = 0;
  const seats = ports.map(({ exit, label, written, targets }) => {
    const isSpare = exit === 'errorNext' && !written;
    const seat = isSpare ? 'spare' : exit === 'next' && !chooses ? 'head' : 'row';
    const y = seat === 'row' ? CARD.height + ROW_HEIGHT * (rows++ + 0.5) : CARD.height / 2;
    return { exit, label, seat, y, targets } as const;
  });
  return { seats, height: CARD.height + (rows > 0 ? rows * ROW_HEIGHT + 8 : 0) };
}

export type Seat = ReturnType<typeof seatPorts>['seats'][number];

export const plus = (a: Point, b: Point): Point => ({ x: a.x + b.x, y: a.y + b.y });
export const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });

export function overlaps(a: Box, b: Box, margin = 0): boolean {
  const meet = (from: number, length: number, other: number, otherLength: number) =>
    from < other + otherLength + margin && other < from + length + margin;
  return meet(a.x, a.width, b.x, b.width) && meet(a.y, a.height, b.y, b.height);
}

export function boundsOf(boxes: Box[]): Box {
  if (boxes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  const width = Math.max(...boxes.map((box) => box.x + box.width)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** The first place at or below this box where it covers none of the others. */
export function freePlace(box: Box, others: Box[]): Point {
  let { y } = box;
  for (const other of others.toSorted((a, b) => a.y - b.y)) {
    if (overlaps({ ...box, y }, other, GAP.y / 2)) y = other.y + other.height + GAP.y;
  }
  return { x: box.x, y };
}
