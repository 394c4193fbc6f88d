import type { Outline, OutlineNode } from '../parsing/outline.js';
import { type RankSet, rankSet, spread, unionOf } from './rank-set.js';
import { rankNodes } from './topology.js';

/**
 * How control can move through the nodes that a start reaches, as the router will move it. A step leaves by exactly one
 * exit, and goes to all of that exit's targets. Without the edges that go back there is no cycle, so each relation
 * here is found in one sweep by rank.
 */
export interface Flow {
  /** By rank. */
  vertices: Vertex[];
  /** The cycles that have one entry, each before those within it. */
  cycles: Cycle[];
  /** The heads of those that have more. */
  tangled: Vertex[];
}

export interface Vertex {
  rank: number;
  node: OutlineNode;
  exits: Exit[];
  /** The edges that come forward into it. */
  inputs: Input[];
  /** Where any edge into it comes from, back edges included. */
  sources: RankSet;
  /** Itself, and whatever it leads forward to. */
  reach: RankSet;
  /** What has finished or been ruled out by the time that it starts. */
  upstream: RankSet;
  /** The cycle that it is the head of. */
  cycle?: Cycle;
}

export interface Exit {
  name: string;
  targets: RankSet;
  forward: Vertex[];
  back: Vertex[];
  /** Whatever it leads forward to. */
  reach: RankSet;
}

export interface Input {
  from: Vertex;
  /** The exits of `from` that lead along this edge. */
  exits: Exit[];
}

export interface Cycle {
  head: Vertex;
  members: RankSet;
}

export function flowOf(outline: Outline): Flow {
  const vertices = rankNodes(outline).map((node, rank): Vertex => ({
    rank,
    node,
    exits: [],
    inputs: [],
    sources: rankSet(),
    reach: rankSet([rank]),
    upstream: rankSet(),
  }));
  const byId = new Map(vertices.map((vertex) => [vertex.node.id, vertex]));
  for (const vertex of vertices) connect(vertex, byId);

  for (const vertex of vertices.toReversed()) {
    for (const exit of vertex.exits) {
      for (const target of exit.forward) exit.reach.addAll(target.reach);
      vertex.reach.addAll(exit.reach);
    }
  }

  const flow = { vertices, ...findCycles(vertices) };
  for (const vertex of vertices) vertex.upstream = upstreamOf(vertex, flow.cycles);
  return flow;
}

export function verticesIn({ vertices }: Flow, ranks: RankSet): Vertex[] {
  return ranks
    .toArray()
    .map((rank) => vertices[rank])
    .filter((vertex) => vertex !== undefined);
}

export function inputRanks({ inputs }: Vertex): RankSet {
  return rankSet(inputs.map(({ from }) => from.rank));
}

function connect(from: Vertex, byId: ReadonlyMap<string, Vertex>): void {
  for (const [name, ids] of from.node.exits) {
    const exit: Exit = { name, targets: rankSet(), forward: [], back: [], reach: rankSet() };
    from.exits.push(exit);
    for (const id of ids) {
      const to = byId.get(id);
      if (!to) continue;
      exit.targets.add(to.rank);
      to.sources.add(from.rank);
      if (to.rank <= from.rank) {
        exit.back.push(to);
        continue;
      }
      exit.forward.push(to);
      const latest = to.inputs.at(-1);
      if (latest?.from === from) latest.exits.push(exit);
      else to.inputs.push({ from, exits: [exit] });
    }
  }
}

function findCycles(vertices: Vertex[]): Pick<Flow, 'cycles' | 'tangled'> {
  const cycles: Cycle[] = [];
  const tangled: Vertex[] = [];
  const earlier = rankSet();
  for (const head of vertices) {
    const tails = head.sources.without(earlier);
    if (!tails.isEmpty()) {
      const members = spread(tails, (rank) => vertices[rank]?.sources, head.rank);
      if (members.intersects(earlier)) tangled.push(head);
      else cycles.push((head.cycle = { head, members }));
    }
    earlier.add(head.rank);
  }
  return { cycles, tangled };
}

/** An edge that leaves a cycle waits for the whole of the round, which may yet go back. */
function upstreamOf(vertex: Vertex, cycles: Cycle[]): RankSet {
  const direct = inputRanks(vertex);
  const left = cycles.filter(({ members }) => !members.has(vertex.rank) && members.intersects(direct));
  return unionOf([direct, ...vertex.inputs.map(({ from }) => from.upstream), ...left.map(({ members }) => members)]);
}
