/**
 * The order of an exit's targets, and of the starts, decides only ranks. Ranks decide only between nodes that can run
 * at the same time and have something at stake. So an order has changed if two such rivals have changed places.
 */
import { ensure } from '../../base/ensure.js';
import { type Place, quote, within } from '../findings.js';
import { type Concurrency, concurrencyOf, remember } from '../graph/concurrency.js';
import { type Flow, type Vertex, flowOf, verticesIn } from '../graph/flow.js';
import { type RankSet, rankSet, unionOf } from '../graph/rank-set.js';
import type { Language } from '../node-spec.js';
import type { Outline } from '../parsing/outline.js';
import { type Change, listAll } from './change.js';
import type { GraphMeaning, Meaning } from './meaning.js';
import { type Stake, rivalryIn } from './rivalry.js';

/** Places by node id. */
type Order = Map<string, number>;

/** Nodes that are begun together. */
interface Fork extends Place {
  subject: string;
  ids: string[];
}

export function compareOrder(before: Outline, after: GraphMeaning, meaning: Meaning, language: Language): Change[] {
  const earlier = forksOf(before);
  const reordered = [...forksOf(after.outline)].flatMap(([key, fork]) => {
    const was = earlier.get(key)?.ids ?? [];
    return isReordered(was, fork.ids) ? [{ ...fork, was }] : [];
  });
  const [wereListed, areListed] = [endsOf(before), endsOf(after.outline)];
  if (reordered.length === 0 && !isReordered(wereListed, areListed)) return [];

  const flow = flowOf(after.outline);
  const { concurrent } = concurrencyOf(flow);
  const { inRank, inList } = rivalryIn(flow, after, meaning, language);
  const byId = new Map(flow.vertices.map((vertex) => [vertex.node.id, vertex]));
  const reachOf = (ids: string[]) => unionOf(ids.flatMap((id) => byId.get(id)?.reach ?? []));

  const findInRank = swapFinder(flow, concurrent, [positionsIn(flowOf(before)), positionsIn(flow)], inRank);
  const forks = reordered.flatMap(({ path, nodeId, subject, ids, was }): Change[] => {
    const swap = findInRank(reachOf(ids));
    if (!swap) return [];
    const summary = `${subject} in the order ${listAll(ids.map(quote))}. ${swap.why}.`;
    return [{ path, nodeId, before: was, after: ids, summary, level: 'patch' }];
  });

  const swap = swapFinder(flow, concurrent, [indicesOf(wereListed), indicesOf(areListed)], inList)(reachOf(areListed));
  if (!swap) return forks;
  const { path, id: nodeId } = swap.first.node;
  const summary = `The ends are listed in another order. ${swap.why}.`;
  return [...forks, { path, nodeId, before: wereListed, after: areListed, summary, level: 'patch' }];
}

/** Finds, among some ranks, two rivals that have changed places. Each pair is judged once, however often it is asked. */
function swapFinder(flow: Flow, concurrent: Concurrency['concurrent'], [was, is]: [Order, Order], stakeOf: Stake) {
  const precedes = (order: Order, a: Vertex, b: Vertex) =>
    (order.get(a.node.id) ?? NaN) < (order.get(b.node.id) ?? NaN);
  const overtakenBy = remember((first) => {
    const overtaken = verticesIn(flow, concurrent(first)).filter(
      (second) => precedes(is, first, second) && precedes(was, second, first) && stakeOf(first, second),
    );
    return rankSet(overtaken.map(({ rank }) => rank));
  });
  return (among: RankSet) => {
    const first = verticesIn(flow, among).find((vertex) => overtakenBy(vertex).intersects(among));
    const second = first && flow.vertices[overtakenBy(first).and(among).first()];
    if (!first || !second) return undefined;
    return {
      first,
      why: `${quote(first.node.id)} now comes before ${quote(second.node.id)}, and ${stakeOf(first, second)}`,
    };
  };
}

function forksOf(outline: Outline): Map<string, Fork> {
  const ids = outline.nodes.filter(({ spec }) => spec.flow === 'start').map(({ id }) => id);
  const forks = new Map<string, Fork>([['', { ...within(outline, 'nodes'), subject: 'The starts are now', ids }]]);
  for (const { id, path, exits } of outline.nodes) {
    for (const [exit, targets] of exits) {
      const subject = `In the node ${quote(id)}, \`${exit}\` is now`;
      forks.set(JSON.stringify([id, exit]), { path: `${path}/${exit}`, nodeId: id, subject, ids: targets });
    }
  }
  return forks;
}

function endsOf({ nodes }: Outline): string[] {
  return nodes.filter(({ spec, config }) => spec.output?.(config)).map(({ id }) => id);
}

function isReordered(before: string[], after: string[]): boolean {
  const was = indicesOf(before);
  const indices = after.flatMap((id) => was.get(id) ?? []);
  return indices.some((index, place) => index < (indices[place - 1] ?? -1));
}

function indicesOf(ids: string[]): Order {
  return new Map(ids.map((id, index) => [id, index]));
}

/** As a run orders its steps: by rank, except that the whole of a cycle stands where its head does. */
function positionsIn(flow: Flow): Order {
  const heads = new Map<Vertex, number[]>();
  for (const { head, members } of flow.cycles) {
    for (const member of verticesIn(flow, members)) ensure(heads, member, () => []).push(head.rank);
  }
  const placed = flow.vertices.map((vertex) => ({
    id: vertex.node.id,
    at: [...(heads.get(vertex) ?? []), vertex.rank],
  }));
  placed.sort((a, b) => a.at.map((rank, depth) => rank - (b.at[depth] ?? rank)).find((gap) => gap !== 0) ?? 0);
  return indicesOf(placed.map(({ id }) => id));
}
