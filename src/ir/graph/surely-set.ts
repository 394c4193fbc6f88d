import type { Concurrency } from './concurrency.js';
import { type Exit, type Flow, type Input, type Vertex, verticesIn } from './flow.js';
import { type RankSet, intersectionOf, rankSet, unionOf } from './rank-set.js';

/** Fields are numbered, so that sets of them are as cheap as sets of ranks. */
type FieldSet = RankSet;

interface Writing {
  everything: FieldSet;
  /** What a step has set when it leaves by an exit. */
  setBy: (vertex: Vertex, exit: Exit) => FieldSet;
}

/** Each join of parallel branches takes a sweep over them. Past this many edges, joins get the benefit of the doubt. */
const MOST_EDGES_SWEPT = 40_000;

/** By rank, the fields that are set whichever way a run came to the node. Going back only adds to them. */
export function findSurelySet(flow: Flow, concurrency: Concurrency, writing: Writing): FieldSet[] {
  const known: FieldSet[] = [];
  const dominators: RankSet[] = [];
  const knownAt = (vertex: Vertex) => known[vertex.rank] ?? rankSet();
  let budget = MOST_EDGES_SWEPT;

  for (const vertex of flow.vertices) {
    const above = intersectionOf(vertex.inputs.flatMap(({ from }) => dominators[from.rank] ?? [])) ?? rankSet();
    const carried = vertex.inputs.map((input) => carry(input, knownAt(input.from), writing.setBy));
    const set = meet(vertex, carried);
    known.push(set);

    const waitsForBranches =
      vertex.inputs.length > 1 &&
      vertex.node.config.join !== 'first' &&
      concurrency.apart(vertex).intersects(vertex.upstream);
    if (waitsForBranches && budget <= 0) {
      set.addAll(unionOf(carried));
    } else if (waitsForBranches) {
      const fork = verticesIn(flow, above).at(-1);
      const branches = verticesIn(flow, fork ? vertex.upstream.without(fork.upstream) : vertex.upstream);
      for (const { exits } of branches) for (const { forward } of exits) budget -= forward.length + 1;
      set.addAll(setAtJoin(vertex, fork, branches, knownAt, writing));
    }
    above.add(vertex.rank);
    dominators.push(above);
  }
  return known;
}

/** A join waits for every branch, so a path into it also brings what the branches forked along that path must set. */
function setAtJoin(
  join: Vertex,
  fork: Vertex | undefined,
  branches: Vertex[],
  knownAt: (vertex: Vertex) => FieldSet,
  { everything, setBy }: Writing,
): FieldSet {
  const followsFrom = new Map<Vertex | Exit, FieldSet>();
  const following = (causes: (Vertex | Exit)[]) => causes.flatMap((cause) => followsFrom.get(cause) ?? []);
  for (const vertex of branches.toReversed()) {
    for (const exit of vertex.exits) followsFrom.set(exit, unionOf([setBy(vertex, exit), ...following(exit.forward)]));
    // A round that goes back before the join is not the one that reaches it.
    const final = vertex.exits.filter(({ back }) => back.every((head) => head.cycle?.members.has(join.rank)));
    followsFrom.set(vertex, intersectionOf(following(final)) ?? everything);
  }

  const starts = branches.filter(({ inputs }) => inputs.length === 0);
  const brought = new Map<Vertex, FieldSet>(fork ? [] : starts.map((start) => [start, unionOf(following(starts))]));
  const bring = (vertex: Vertex) => {
    const carried = vertex.inputs.map((input) =>
      carry(input, brought.get(input.from) ?? knownAt(input.from), (_, exit) => followsFrom.get(exit) ?? rankSet()),
    );
    return meet(vertex, carried).addAll(knownAt(vertex));
  };
  for (const vertex of branches) {
    if (vertex.rank > (fork?.rank ?? -1) && vertex.inputs.length > 0) brought.set(vertex, bring(vertex));
  }
  return bring(join);
}

function carry({ from, exits }: Input, before: FieldSet, setBy: Writing['setBy']): FieldSet {
  const set = exits.map((exit) => setBy(from, exit)).reduce((common, other) => common.and(other));
  return set.isWithin(before) ? before : before.clone().addAll(set);
}

function meet({ node }: Vertex, carried: FieldSet[]): FieldSet {
  return node.config.join === 'all' ? unionOf(carried) : (intersectionOf(carried) ?? rankSet());
}
