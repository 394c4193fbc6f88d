import { type Figure, boxOf, childrenOf } from './figures.js';
import { CARD, type Point, type Size, boundsOf } from './geometry.js';

const MARGIN = 32;
/** Below this zoom, names cannot be read. */
const SMALLEST_WHOLE = 0.6;
const READABLE = 0.75;

/** The whole workflow if it can be read at that size, and otherwise the part around `wanted` or the start. */
export function firstView(figures: Figure[], room: Size, wanted?: Figure): Point & { zoom: number } {
  const tops = childrenOf(figures, undefined);
  const anchor = wanted ?? tops.find(({ enterable }) => !enterable) ?? tops[0];
  if (!anchor) return { x: 0, y: 0, zoom: 1 };
  const bounds = boundsOf(tops);
  const fit = Math.min(1, (room.width - 2 * MARGIN) / bounds.width, (room.height - 2 * MARGIN) / bounds.height);
  const zoom = fit >= SMALLEST_WHOLE ? fit : READABLE;

  /** What fits is centred. What does not has the anchor as near the middle as leaves no empty side. */
  function offsetOf(axis: keyof Point, side: keyof Size, corner: Point): number {
    const atStart = MARGIN - bounds[axis] * zoom;
    const atEnd = room[side] - MARGIN - (bounds[axis] + bounds[side]) * zoom;
    const centred = room[side] / 2 - (corner[axis] + CARD[side] / 2) * zoom;
    return atStart <= atEnd ? (atStart + atEnd) / 2 : Math.max(atEnd, Math.min(atStart, centred));
  }
  return { x: offsetOf('x', 'width', boxOf(anchor)), y: offsetOf('y', 'height', boxOf(anchor)), zoom };
}
