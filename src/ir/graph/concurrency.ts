import { type Flow, type Vertex, inputRanks, verticesIn } from './flow.js';
import { type RankSet, intersectionOf, rankSet, unionOf } from './rank-set.js';

/**
 * Which nodes one round of one run can hold together.
 *
 * A step takes a single exit, so two nodes both run only if they lie on separate paths from one fork: an exit with
 * several targets, or the starts. That is exact while every join is `any` or `first`. An `all` join also dictates the
 * exits of the steps before it, and what those exits rule out is taken away. To settle every such case is NP-hard, so
 * what is left errs towards "together".
 */
export interface Concurrency {
  /** What can run on a path apart from some path to this node. It may still come before or after the node. */
  apart: (vertex: Vertex) => RankSet;
  /** What can run if this node does. It lacks the node itself if that can never run. */
  compatible: (vertex: Vertex) => RankSet;
  /** What can run at the same time as this node. */
  concurrent: (vertex: Vertex) => RankSet;
}

export function concurrencyOf(flow: Flow): Concurrency {
  const apartByRank = findApart(flow);
  const apart = (vertex: Vertex) => apartByRank[vertex.rank] ?? rankSet();
  const compatible = remember(compatibilityOf(flow));
  const concurrent = remember((vertex) => {
    const unordered = apart(vertex).without(vertex.upstream).without(vertex.reach);
    const others = verticesIn(flow, unordered).filter(
      (other) =>
        !other.upstream.has(vertex.rank) && compatible(vertex).has(other.rank) && compatible(other).has(vertex.rank),
    );
    return rankSet(others.map(({ rank }) => rank));
  });
  return { apart, compatible, concurrent };
}

export function remember<Result>(work: (vertex: Vertex) => Result): (vertex: Vertex) => Result {
  const results: Result[] = [];
  return (vertex) => (results[vertex.rank] ??= work(vertex));
}

/** The last edge of the path to the later node either leaves the fork itself, or leaves a node that is apart already. */
function findApart({ vertices }: Flow): RankSet[] {
  const apart: RankSet[] = [];
  const earlier = rankSet();
  for (const { rank, inputs } of vertices) {
    const others = inputs.length === 0 ? earlier.clone() : rankSet();
    for (const { from, exits } of inputs) {
      others.addAll(apart[from.rank] ?? rankSet());
      for (const exit of exits) others.addAll(exit.reach);
    }
    const before = others.and(earlier);
    for (const other of before.toArray()) apart[other]?.add(rank);
    apart.push(before);
    earlier.add(rank);
  }
  return apart;
}

function compatibilityOf(flow: Flow): (vertex: Vertex) => RankSet {
  const { vertices } = flow;
  const ranksWhere = (test: (vertex: Vertex) => boolean) => rankSet(vertices.filter(test).map(({ rank }) => rank));
  const everything = ranksWhere(() => true);
  const starts = ranksWhere(({ inputs }) => inputs.length === 0);
  const allJoins = ranksWhere(({ node, inputs }) => node.config.join === 'all' && inputs.length > 1);
  const needingEveryInput = ranksWhere(({ inputs }) => inputs.length === 1).addAll(allJoins);
  const inputsOf = remember(inputRanks);
  const successorsOf = remember(({ exits }) =>
    rankSet(exits.flatMap(({ forward }) => forward.map(({ rank }) => rank))),
  );
  const choosers = ranksWhere((vertex) =>
    vertex.exits.some(({ targets }) => !targets.isEmpty() && !successorsOf(vertex).isWithin(targets)),
  );

  // What has certainly run when a node runs.
  const needs: RankSet[] = [];
  for (const { rank, inputs } of vertices) {
    const before = inputs.flatMap(({ from }) => needs[from.rank] ?? []);
    const needed = allJoins.has(rank) ? unionOf(before) : (intersectionOf(before) ?? rankSet());
    needed.add(rank);
    needs.push(needed);
  }

  return ({ rank: subject }) => {
    const needed = needs[subject];
    if (!needed?.intersects(allJoins) || !needed.intersects(choosers)) return everything;
    const forced = needed.and(needingEveryInput);
    const arrived = starts.clone();
    const starved = rankSet();
    const running = rankSet();

    for (const vertex of vertices) {
      const { rank, exits } = vertex;
      if (!arrived.has(rank) || starved.has(rank)) continue;
      if (allJoins.has(rank) && !inputsOf(vertex).isWithin(running)) continue;
      running.add(rank);

      const successors = successorsOf(vertex);
      if (!needed.has(rank) || !choosers.has(rank)) {
        arrived.addAll(successors);
        continue;
      }
      const dictated = successors.and(forced);
      const reached = rankSet();
      for (const { targets } of exits) if (dictated.isWithin(targets)) reached.addAll(targets);
      arrived.addAll(reached);
      if (successors.intersects(allJoins)) starved.addAll(successors.without(reached).and(allJoins));
    }
    return running;
  };
}
