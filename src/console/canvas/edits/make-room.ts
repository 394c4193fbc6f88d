import type { JsonObject } from '../../api/json.js';
import { childrenOf, figuresOf } from '../model/figures.js';
import { GAP, overlaps, plus } from '../model/geometry.js';
import { type Draft, pinned, withPlaces } from './draft.js';

/** Where an edit has made a loop grow over its neighbours, moves aside all that lay to its right or below it. */
export function makeRoom({ figures: before, types }: Draft, edited: JsonObject): JsonObject {
  let ir = edited;
  let figures = figuresOf(ir, types);
  // Inner loops come first, since the room made for one makes the loop around it grow.
  for (const old of before.filter(({ shape }) => shape === 'container').toReversed()) {
    const grown = figures.find(({ key }) => key === old.key);
    if (!grown || (grown.width <= old.width && grown.height <= old.height)) continue;

    const neighbours = childrenOf(figures, grown.parent).filter((other) => other !== grown);
    const sides = [
      { others: neighbours.filter(({ x }) => x >= grown.x + old.width), by: { x: grown.width - old.width, y: 0 } },
      {
        others: neighbours.filter(({ x, y }) => x < grown.x + old.width && y >= grown.y + old.height),
        by: { x: 0, y: grown.height - old.height },
      },
    ];
    const places = sides
      .filter(({ others }) => others.some((other) => overlaps(other, grown, GAP.y / 2)))
      .flatMap(({ others, by }) => others.map((other) => [other.placed.id, plus(other, by)] as const));
    ir = withPlaces(pinned({ ir, figures }), places);
    figures = figuresOf(ir, types);
  }
  return ir;
}
