import type { JsonObject } from '../api/json.js';
import { type Addition, addAfter, addAt } from './edits/add.js';
import { type Draft, pinned } from './edits/draft.js';
import { fragmentOf, paste, readFragment } from './edits/fragment.js';
import { move, tidy } from './edits/move.js';
import { remove } from './edits/remove.js';
import { setTargets } from './edits/set-targets.js';
import { type Figure, boxOf, outermost } from './model/figures.js';
import { CARD, type Point, boundsOf, minus } from './model/geometry.js';
import { containerAt } from './model/hit.js';
import type { Link } from './model/links.js';
import type { Port } from './model/ports.js';
import { isEqual } from './use-unchanged.js';

interface Scene {
  draft: Draft;
  nodes: Figure[];
  links: Link[];
  select(this: void, ids: string[]): void;
  middle(this: void): Point;
  onChange(this: void, ir: JsonObject): void;
}

const HALF_CARD = { x: CARD.width / 2, y: CARD.height / 2 };

/** What can be done to a draft, given the selected nodes and links. Each is one change, or none if it changes nothing. */
export function commandsOf({ draft, nodes, links, select, middle, onChange }: Scene) {
  function change(ir: JsonObject) {
    if (!isEqual(ir, draft.ir)) onChange(ir);
  }

  function added({ ir, ids }: Addition) {
    change(ir);
    select(ids);
  }

  /** Below the selection and in its loop, or else in the middle of the view. */
  function pasteHere(fragment: JsonObject) {
    const tops = outermost(nodes);
    const parent = tops.every((top) => top.parent === tops[0]?.parent) ? tops[0]?.parent : undefined;
    added(paste(draft, fragment, parent, tops.length > 0 ? boundsOf(tops.map(boxOf)) : minus(middle(), HALF_CARD)));
  }

  return {
    add(this: void, type: string) {
      const after = nodes.length === 1 ? { from: nodes[0]! } : nodes.length === 0 && links.length === 1 && links[0];
      added(after ? addAfter(draft, type, after) : addAt(draft, type, undefined, minus(middle(), HALF_CARD), true));
    },
    drop(this: void, type: string, point: Point) {
      added(addAt(draft, type, containerAt(draft.figures, point), minus(point, HALF_CARD)));
    },
    move(this: void, moves: ReadonlyMap<Figure, Point>) {
      if ([...moves].some(([from, to]) => from.x !== to.x || from.y !== to.y)) change(move(draft, moves));
    },
    lead(this: void, from: Figure, port: Port, targets: string[]) {
      if (!isEqual(targets, port.targets)) change(setTargets(pinned(draft), from.placed, port, targets));
    },
    remove(this: void) {
      if (nodes.length + links.length === 0) return;
      change(remove(draft, nodes, links));
      select([]);
    },
    duplicate(this: void) {
      if (nodes.length > 0) pasteHere(fragmentOf(draft, nodes));
    },
    paste(this: void, text: string) {
      const fragment = readFragment(text, draft.types);
      if (fragment) pasteHere(fragment);
    },
    tidy(this: void) {
      change(tidy(draft));
    },
  };
}

export type Commands = ReturnType<typeof commandsOf>;
