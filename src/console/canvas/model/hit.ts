import { type Figure, boxOf, cornerOf, isWithin } from './figures.js';
import { type Point, overlaps, plus } from './geometry.js';

/** How far past its loop's wall a node may be dropped and still stretch the loop, rather than leave it. */
const STRETCH = 64;

/** The topmost at a point of the canvas. */
export function figureAt(figures: Figure[], point: Point): Figure | undefined {
  return figures.findLast((figure) => overlaps(boxOf(figure), { ...point, width: 0, height: 0 }));
}

export function containerAt(figures: Figure[], point: Point): Figure | undefined {
  return figureAt(
    figures.filter(({ shape }) => shape === 'container'),
    point,
  );
}

/** The container that dragged nodes would end up in. Nodes from several graphs stay in theirs, and a body keeps its start. */
export function landingOf(
  figures: Figure[],
  moves: ReadonlyMap<Figure, Point>,
): { into: Figure | undefined } | undefined {
  const moved = [...moves.keys()];
  const [first] = moved;
  if (!first || moved.some(({ parent, shape }) => parent !== first.parent || shape === 'dot')) return undefined;

  const { parent, width, height } = first;
  const box = { ...plus(cornerOf(parent), moves.get(first)!), width, height };
  const still = figures.filter((figure) => !isWithin(figure, moved));
  const into = containerAt(still, plus(box, { x: width / 2, y: height / 2 }));
  const isLeaving = parent && (!into || isWithin(parent, [into]));
  return into === parent || (isLeaving && overlaps(box, boxOf(parent), STRETCH)) ? undefined : { into };
}
