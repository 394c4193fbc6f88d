import type { JsonObject } from '../../api/json.js';
import { type Figure, cornerOf, figuresOf } from '../model/figures.js';
import { type Point, minus } from '../model/geometry.js';
import { landingOf } from '../model/hit.js';
import { type Draft, pinned, withPlaces } from './draft.js';
import { fragmentOf, insert } from './fragment.js';
import { makeRoom } from './make-room.js';
import { remove } from './remove.js';

/** Puts nodes at new places. Those that cross a loop's wall lose their links to the nodes that they leave behind. */
export function move(draft: Draft, moves: ReadonlyMap<Figure, Point>): JsonObject {
  const landing = landingOf(draft.figures, moves);
  if (!landing) {
    return makeRoom(
      draft,
      withPlaces(
        pinned(draft),
        [...moves].map(([{ placed }, point]) => [placed.id, point]),
      ),
    );
  }

  const moved = [...moves.keys()];
  const ir = remove(draft, moved);
  const figures = figuresOf(ir, draft.types);
  const into = figures.find(({ key }) => key === landing.into?.key);
  const offset = minus(minus(moves.get(moved[0]!)!, moved[0]!), cornerOf(into));
  const inOrder = draft.figures.filter((figure) => moves.has(figure));
  return makeRoom(draft, insert({ ...draft, ir, figures }, fragmentOf(draft, inOrder), into, offset).ir);
}

export function tidy({ ir, types }: Draft): JsonObject {
  return pinned({ ir, figures: figuresOf(ir, types, { afresh: true }) });
}
