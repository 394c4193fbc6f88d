import { quote } from '../findings.js';
import { remember } from '../graph/concurrency.js';
import type { Exit, Vertex } from '../graph/flow.js';
import { type RankSet, rankSet, unionOf } from '../graph/rank-set.js';
import { findSurelySet } from '../graph/surely-set.js';
import { exitOf } from '../parsing/read-parts.js';
import type { Accesses, StateRead, StateWrite } from './accesses.js';
import type { FlowContext } from './context.js';

type AccessesAt = (vertex: Vertex) => Accesses;
type Outcome = 'result' | 'no result' | 'error';

/**
 * Checks the reads of this graph's own fields, of which those in `preset` are set from the start. Gives back the other
 * reads, with what this graph knows about them, for the graph around it to check.
 */
export function checkUnset(
  context: FlowContext,
  accessesAt: AccessesAt,
  preset: ReadonlySet<string>,
  racing: ReadonlySet<StateRead>,
): StateRead[] {
  const { outline, certain, doubts, findings } = context;
  const isSurelySet = surelySet(context, accessesAt, preset);
  const canBeSet = possiblySet(context, accessesAt);
  const isCarried = (field: string) => outline.fields.get(field)?.scope === 'conversation';
  const outerReads: StateRead[] = [];

  for (const vertex of certain) {
    const reported = new Set<string>();
    for (const read of accessesAt(vertex).reads) {
      const { field } = read;
      const always = field === null || read.setInBody === 'always' || preset.has(field) || isSurelySet(vertex, field);
      const sometimes = always || read.setInBody !== undefined || isCarried(field) || canBeSet(vertex, field);
      if (field === null || !outline.fields.has(field)) {
        outerReads.push({ ...read, setInBody: always ? 'always' : sometimes ? 'sometimes' : undefined });
      } else if (always || doubts.has(field) || reported.has(field)) {
        continue;
      } else if (racing.has(read)) {
        reported.add(field);
      } else if (!sometimes) {
        reported.add(field);
        const hint = 'Set it in an earlier node, give it a `default`, or let the caller set it with "input": true.';
        findings.error('FIELD_NEVER_SET', read, `Nothing sets ${quote(field)} on any path to this node.`, hint);
      } else if (!read.expectsNull) {
        reported.add(field);
        const hint = 'Give it a `default`, set it on every path, or allow for null with `coalesce` or `| default`.';
        const when = isCarried(field)
          ? 'is not set in the first turn of a chat'
          : 'is set on only some paths to this node';
        findings.warn('FIELD_MAYBE_UNSET', read, `${quote(field)} ${when}.`, hint);
      }
    }
  }
  return outerReads;
}

function surelySet({ flow, concurrency }: FlowContext, accessesAt: AccessesAt, preset: ReadonlySet<string>) {
  const numbers = new Map<string | null, number>();
  for (const { field } of flow.vertices.flatMap((vertex) => accessesAt(vertex).reads)) {
    if (field !== null && !preset.has(field) && !numbers.has(field)) numbers.set(field, numbers.size);
  }

  const setsOf = remember((vertex): Record<Outcome, RankSet> => {
    const { reads, writes } = accessesAt(vertex);
    const setOn = (outcome: Outcome) => {
      const written = writes.filter((write) => !write.inBody && !write.doubtful && setsField(write, outcome));
      const settled = [...written, ...reads.filter(({ testsNull }) => testsNull)];
      return rankSet(settled.flatMap(({ field }) => numbers.get(field) ?? []));
    };
    return { result: setOn('result'), 'no result': setOn('no result'), error: setOn('error') };
  });
  const outcomeOf = outcomes();
  const setBy = (vertex: Vertex, exit: Exit) => setsOf(vertex)[outcomeOf(vertex, exit)];
  const known =
    numbers.size > 0 ? findSurelySet(flow, concurrency, { everything: rankSet(numbers.values()), setBy }) : [];

  return (vertex: Vertex, field: string) => {
    const number = numbers.get(field);
    return number !== undefined && known[vertex.rank]?.has(number) === true;
  };
}

/** A write can be seen wherever its exit leads, back edges included, and in the branches beside it. */
function possiblySet({ flow, concurrency }: FlowContext, accessesAt: AccessesAt) {
  const laterThan = remember(
    (vertex) => (flow.cycles.find(({ members }) => members.has(vertex.rank))?.head ?? vertex).reach,
  );
  const outcomeOf = outcomes();
  const seenFrom = new Map<string, RankSet>();

  for (const vertex of flow.vertices) {
    const writes = accessesAt(vertex).writes;
    for (const outcome of writes.length > 0 ? (['result', 'no result', 'error'] as const) : []) {
      const exits = vertex.exits.filter((exit) => outcomeOf(vertex, exit) === outcome);
      const seen = unionOf(exits.flatMap(({ forward, back }) => [...forward, ...back]).map(laterThan));
      seen.addAll(concurrency.apart(vertex).without(vertex.upstream));
      for (const { field, inBody } of writes.filter((write) => setsField(write, outcome))) {
        const everywhere = (seenFrom.get(field) ?? rankSet()).addAll(seen);
        // A pass sees what earlier passes wrote, and so does the test of a `while`.
        if (inBody) everywhere.add(vertex.rank);
        seenFrom.set(field, everywhere);
      }
    }
  }
  return (vertex: Vertex, field: string) => seenFrom.get(field)?.has(vertex.rank) === true;
}

function outcomes(): (vertex: Vertex, exit: Exit) => Outcome {
  const withoutResult = remember(
    ({ node }) =>
      new Set(node.parts.flatMap((part) => (part.part === 'targets' && part.withoutResult ? exitOf(part.at) : []))),
  );
  return (vertex, { name }) =>
    name === 'errorNext' ? 'error' : withoutResult(vertex).has(name) ? 'no result' : 'result';
}

/** A step that fails writes only its `errorMapping`, though the passes of its body may have written before that. */
function setsField({ when, resets, inBody }: StateWrite, outcome: Outcome): boolean {
  if (resets) return false;
  if (inBody) return true;
  return when === 'success' ? outcome !== 'error' : when === outcome;
}
