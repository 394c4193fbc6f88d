import { quote, within } from '../findings.js';
import { remember } from '../graph/concurrency.js';
import { type Exit, type Vertex, inputRanks, verticesIn } from '../graph/flow.js';
import { type RankSet, intersectionOf, rankSet, unionOf } from '../graph/rank-set.js';
import type { FlowContext } from './context.js';

export function checkJoins(context: FlowContext): void {
  const joins = context.certain.filter(({ inputs }) => inputs.length > 1);
  const impossible = rankSet();
  for (const join of joins.filter(({ node }) => node.config.join === 'all')) {
    if (!checkAllCanArrive(join, impossible, context)) impossible.add(join.rank);
  }

  const unstated = joins.filter(({ node }) => node.intact && node.config.join === undefined);
  if (unstated.length === 0) return;
  const turns = findTurns(context);
  for (const join of unstated) checkNoneTurnsAway(join, turns, context);
}

function checkAllCanArrive(join: Vertex, impossible: RankSet, context: FlowContext): boolean {
  const pair = findExclusiveInputs(join, context);
  // Behind a join that can never run, this one cannot either, through no fault of its own.
  if (!pair && (join.upstream.intersects(impossible) || context.concurrency.compatible(join).has(join.rank)))
    return true;
  const paths = pair ? `the paths from ${pair.map(({ node }) => quote(node.id)).join(' and from ')}` : 'its paths';
  context.findings.error(
    'JOIN_INVALID',
    within(join.node, 'join'),
    `${quote(join.node.id)} waits for all of its paths, but ${paths} are never taken together.`,
    'Use "join": "any", or bring the paths that exclude each other together in a node before this one.',
  );
  return false;
}

function findExclusiveInputs(join: Vertex, { flow, concurrency }: FlowContext): Vertex[] | undefined {
  const later = rankSet();
  for (const { from, exits } of join.inputs.toReversed()) {
    const excluded = exits.reduce((rest, { reach }) => rest.without(reach), later.without(concurrency.apart(from)));
    later.add(from.rank);
    if (!excluded.isEmpty()) return [from, ...verticesIn(flow, excluded).slice(0, 1)];
  }
  return undefined;
}

interface Turn {
  vertex: Vertex;
  /** The nodes that it is on the way to, and that one of its exits is not. */
  abandons: RankSet;
  ways: { exit: Exit; towards: RankSet }[];
}

/**
 * Going back cancels the exits of the round, so it is still a way towards whatever follows the cycle. Leaving by `next`
 * is not turning away, or a node that gathers the failures of several branches would need a `join`.
 */
function findTurns({ flow }: FlowContext): Turn[] {
  const afterCycle = remember((head) => head.reach.without(head.cycle?.members ?? rankSet()));
  const towardsByRank: RankSet[] = [];
  const turns: Turn[] = [];
  for (const vertex of flow.vertices.toReversed()) {
    const every = vertex.exits.map((exit) => ({
      exit,
      towards: unionOf([
        ...exit.forward.flatMap(({ rank }) => towardsByRank[rank] ?? []),
        ...exit.back.map(afterCycle),
      ]),
    }));
    const towards = unionOf(every.map((way) => way.towards));
    const ways = every.filter(({ exit }) => exit.name !== 'next');
    const kept = intersectionOf(ways.map((way) => way.towards));
    if (kept && vertex.node.intact) turns.push({ vertex, ways, abandons: towards.without(kept) });
    towards.add(vertex.rank);
    towardsByRank[vertex.rank] = towards;
  }
  return turns.toReversed();
}

function checkNoneTurnsAway(join: Vertex, turns: Turn[], { flow, concurrency, findings }: FlowContext): void {
  const inputs = inputRanks(join);
  const forkedBesideIt = unionOf(join.inputs.flatMap(({ exits }) => exits.map(({ reach }) => reach)));
  const isBesideAnInput = (vertex: Vertex) => {
    if (!concurrency.apart(vertex).intersects(inputs)) return false;
    const beside = concurrency.apart(vertex).and(inputs);
    // A branch that has already met the others at an earlier join is that join's business.
    const others = inputs.has(vertex.rank) ? beside : beside.without(vertex.reach);
    return verticesIn(flow, others).some(
      (other) => concurrency.compatible(other).has(vertex.rank) && concurrency.compatible(vertex).has(other.rank),
    );
  };

  const turn = turns.find(
    ({ vertex, abandons }) => abandons.has(join.rank) && (forkedBesideIt.has(vertex.rank) || isBesideAnInput(vertex)),
  );
  const way = turn?.ways.find(({ towards }) => !towards.has(join.rank));
  if (!turn || !way) return;
  findings.error(
    'JOIN_AMBIGUOUS',
    within(join.node, 'join'),
    `Parallel branches meet at ${quote(join.node.id)}, and one of them can turn away first, ` +
      `by \`${way.exit.name}\` of ${quote(turn.vertex.node.id)}.`,
    'State "join": "all" to run it only if every branch arrives, or "join": "any" if one is enough.',
  );
}
