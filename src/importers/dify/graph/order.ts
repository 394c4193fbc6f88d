import { required } from '../../../base/required.js';
import { type RankSet, rankSet, unionOf } from '../../../ir/graph/rank-set.js';
import type { Block, Link } from '../canvas.js';

export interface Ranked {
  block: Block;
  rank: number;
  /** The nodes that lead to it, each with the exit that it takes. */
  inputs: { from: Ranked; handle: string }[];
  /** The nodes that can run on a branch beside it. */
  apart: RankSet;
}

/**
 * The nodes that the start reaches, by their distance from it, which is the likeliest order for Dify to run them in.
 * Ends come last, so that any of them can be made to wait for any other node.
 */
export function rankBlocks(start: Block, blocks: ReadonlyMap<string, Block>, linksFrom: (id: string) => Link[]) {
  const order = postorder(start, (block) => linksFrom(block.id).map(({ to }) => required(blocks.get(to)))).toReversed();
  const depths = new Map(order.map(({ id }) => [id, 0]));
  const passed = new Set<string>();
  for (const { id } of order) {
    passed.add(id);
    for (const { to } of linksFrom(id).filter((link) => !passed.has(link.to))) {
      depths.set(to, Math.max(depths.get(to) ?? 0, (depths.get(id) ?? 0) + 1));
    }
  }
  const depthOf = ({ id, handles }: Block) => (handles.length === 0 ? order.length : (depths.get(id) ?? 0));
  const ranked = order
    .toSorted((one, other) => depthOf(one) - depthOf(other))
    .map((block, rank): Ranked => ({ block, rank, inputs: [], apart: rankSet() }));

  const byId = new Map(ranked.map((each) => [each.block.id, each]));
  for (const from of ranked) {
    for (const { handle, to } of linksFrom(from.block.id)) {
      const target = required(byId.get(to));
      if (target.rank > from.rank) target.inputs.push({ from, handle });
    }
  }
  findApart(ranked);
  return ranked;
}

function postorder(start: Block, targetsOf: (block: Block) => Block[]): Block[] {
  const seen = new Set([start]);
  const finished: Block[] = [];
  const trail = [{ block: start, unvisited: targetsOf(start) }];
  for (let top = trail.at(-1); top; top = trail.at(-1)) {
    const block = top.unvisited.pop();
    if (!block) finished.push(required(trail.pop()).block);
    else if (!seen.has(block)) {
      seen.add(block);
      trail.push({ block, unvisited: targetsOf(block) });
    }
  }
  return finished;
}

/** Two nodes are apart if separate paths lead to them from one exit. */
function findApart(ranked: Ranked[]): void {
  const exitReach = ranked.map(() => new Map<string, RankSet>());
  for (const { rank, inputs } of ranked.toReversed()) {
    const reach = unionOf(required(exitReach[rank]).values()).add(rank);
    for (const { from, handle } of inputs) {
      const exits = required(exitReach[from.rank]);
      exits.set(handle, (exits.get(handle) ?? rankSet()).addAll(reach));
    }
  }
  const earlier = rankSet();
  for (const { rank, inputs, apart } of ranked) {
    const others = inputs.flatMap(({ from, handle }) => [from.apart, required(exitReach[from.rank]?.get(handle))]);
    apart.addAll(unionOf(others).and(earlier));
    for (const other of apart.toArray()) ranked[other]?.apart.add(rank);
    earlier.add(rank);
  }
}
