import type { Figure } from './figures.js';
import { CARD, GAP, boundsOf, overlaps } from './geometry.js';

/** A level stretch of an edge, measured from its port. */
export interface Detour {
  left: number;
  right: number;
  y: number;
}

/** The nearest free lane past the nodes that lie between a port and its target, if any is in the way. */
export function detourOf(from: Figure, portY: number, to: Figure, figures: Figure[]): Detour | undefined {
  const start = { x: from.x + from.width, y: from.y + portY, width: 0, height: 0 };
  const end = { ...start, x: to.x, y: to.y + CARD.height / 2 };
  const between = figures.filter(({ parent, x, width }) => parent === from.parent && x > start.x && x + width < end.x);
  const direct = boundsOf([start, end]);
  if (!between.some((other) => overlaps(other, direct))) return undefined;

  const lanes = between
    .flatMap(({ y, height }) => [y - GAP.y / 2, y + height + GAP.y / 2])
    .toSorted((a, b) => Math.hypot(a - start.y, a - end.y) - Math.hypot(b - start.y, b - end.y));
  const lane = lanes.find((level) => between.every(({ y, height }) => level < y || level > y + height))!;
  const { x, width } = boundsOf(between);
  return { left: x - start.x, right: x + width - start.x, y: lane - start.y };
}
