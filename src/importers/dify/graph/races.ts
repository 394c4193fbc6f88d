import { type RankSet, rankSet, unionOf } from '../../../ir/graph/rank-set.js';
import type { Block } from '../canvas.js';
import { objectsIn, textOf } from '../shapes.js';
import type { Ranked } from './order.js';

export interface Turn extends Ranked {
  /** What has finished or been ruled out when it starts. */
  after: RankSet;
  /** The nodes on other branches that it has to be made to wait for. */
  waitsFor: Block[];
}

/**
 * Dify lets parallel branches race for a variable, and Weft does not. So of two nodes that could, the later waits for
 * the earlier. `partsOf` gives a node and all that lie within it.
 */
export function takeTurns(ranked: Ranked[], partsOf: (block: Block) => Block[]): Turn[] {
  const turns: Turn[] = [];
  const readers = new Map<string, RankSet>();
  const writers = new Map<string, RankSet>();
  // Waiting adds a path from the start, so the checks may take such a node to be beside any other.
  const beyondAWait = rankSet();

  for (const each of ranked) {
    const { block, rank, inputs, apart } = each;
    const mentions = partsOf(block).flatMap((part) => part.mentions);
    const reads = new Set(mentions.flatMap(([owner = '', name]) => [owner, `${owner}.${name}`]));
    const writes = partsOf(block)
      .flatMap(assignedBy)
      .map(([owner, name]) => `${owner}.${name}`);
    const after = unionOf(inputs.map(({ from }) => turns[from.rank]?.after.clone().add(from.rank) ?? rankSet()));
    const rivals = unionOf([
      ...[...reads].flatMap((name) => writers.get(name) ?? []),
      ...writes.flatMap((name) => readers.get(name) ?? []),
    ]).without(after);

    const waitsFor: Block[] = [];
    if (rivals.intersects(apart) || rivals.intersects(beyondAWait) || after.intersects(beyondAWait)) {
      for (const rival of rivals
        .toArray()
        .toReversed()
        .flatMap((other) => turns[other] ?? [])) {
        if (after.has(rival.rank) || rival.block.handles.length === 0) continue;
        waitsFor.push(rival.block);
        after.addAll(rival.after).add(rival.rank);
      }
    }
    if (waitsFor.length > 0 || after.intersects(beyondAWait)) beyondAWait.add(rank);
    for (const name of reads) readers.set(name, (readers.get(name) ?? rankSet()).add(rank));
    for (const name of [block.id, ...writes]) writers.set(name, (writers.get(name) ?? rankSet()).add(rank));
    turns.push({ ...each, after, waitsFor });
  }
  return turns;
}

/** The selectors of the variables that a node assigns to. */
export function assignedBy({ type, data }: Block): string[][] {
  if (type !== 'assigner') return [];
  const targets = [data.assigned_variable_selector, ...objectsIn(data.items).map((item) => item.variable_selector)];
  return targets.flatMap((target) => (Array.isArray(target) ? [target.map(textOf)] : []));
}
