import type { Field } from '../field.js';
import { quote } from '../findings.js';
import { remember } from '../graph/concurrency.js';
import { type Vertex, verticesIn } from '../graph/flow.js';
import { type RankSet, rankSet, spread, unionOf } from '../graph/rank-set.js';
import type { Parsing } from '../parsing/outline.js';
import type { Accesses, StateRead } from './accesses.js';
import type { FlowContext } from './context.js';

type FindField = (name: string) => Field | undefined;

/**
 * Each node is told of one rival for each field, so the diagnostics grow with the nodes and not with their pairs.
 * Gives back the reads that it reported.
 */
export function checkRaces(
  context: FlowContext,
  accessesAt: (vertex: Vertex) => Accesses,
  find: FindField,
): Set<StateRead> {
  const { flow, concurrency, certain, findings } = context;
  const writers = new Map<string, RankSet>();
  for (const vertex of certain) {
    for (const { field } of accessesAt(vertex).writes) {
      if (!writers.has(field)) writers.set(field, rankSet());
      writers.get(field)?.add(vertex.rank);
    }
  }
  const racing = new Set<StateRead>();
  const anyWriter = unionOf(writers.values());
  const racersWith = racersOf(context);
  const firstOf = (ranks: RankSet) => flow.vertices[ranks.first()];
  const rivalsOf = (vertex: Vertex, among: RankSet | undefined) =>
    among?.intersects(concurrency.apart(vertex)) ? concurrency.concurrent(vertex).and(among) : undefined;

  for (const vertex of certain) {
    const { reads, writes } = accessesAt(vertex);
    for (const write of onePerField(writes).filter(({ field }) => isReplaced(find(field)))) {
      const rivals = rivalsOf(vertex, writers.get(write.field));
      const rival = rivals && !rivals.isEmpty() ? firstOf(rivals.without(racersWith(vertex))) : undefined;
      if (!rival || rival.rank > vertex.rank) continue;
      const message = `${pairOf(rival, vertex)} can run at the same time, and both write ${quote(write.field)}.`;
      const hint = 'Write to two fields, give the field a reducer such as `append`, or put one node after the other.';
      findings.error('PARALLEL_WRITE', write, message, hint);
    }

    for (const read of onePerField(reads)) {
      const rivals = rivalsOf(vertex, read.field === null ? anyWriter : writers.get(read.field));
      const rival = rivals && firstOf(rivals);
      if (!rival) continue;
      const message =
        `${quote(vertex.node.id)} reads ${subjectOf(read)}, ` +
        `which ${quote(rival.node.id)} can be writing at the same time.`;
      findings.error('PARALLEL_READ', read, message, 'Read it after the branches have joined, or before they fork.');
      racing.add(read);
    }
  }
  return racing;
}

/** Passes that run at the same time are branches that each hold the whole body. */
export function checkPassRaces({ reads, writes }: Accesses, find: FindField, { findings }: Parsing): void {
  for (const write of writes.filter(({ field }) => isReplaced(find(field)))) {
    const message = `Passes run at the same time, and each writes ${quote(write.field)}.`;
    const hint = "Declare the field in the body, give it a reducer, or hand it on in the output of the body's end.";
    findings.error('PARALLEL_WRITE', write, message, hint);
  }
  const written = new Set(writes.map(({ field }) => field));
  for (const read of reads.filter(({ field }) => (field === null ? written.size > 0 : written.has(field)))) {
    const message = `A pass reads ${subjectOf(read)}, which another pass can be writing at the same time.`;
    findings.error('PARALLEL_READ', read, message, 'Read it after the loop, or run one pass at a time.');
  }
}

export function checkEnds({ flow, concurrency, certain, findings }: FlowContext): void {
  const setters = new Map<string, RankSet>();
  for (const vertex of certain.filter(({ node }) => node.intact)) {
    const { node } = vertex;
    const share = node.spec.output?.(node.config);
    for (const key of !share || share.alone || share.keys === 'state' ? [] : share.keys) {
      const earlier = setters.get(key) ?? rankSet();
      const rival = earlier.intersects(concurrency.apart(vertex))
        ? flow.vertices[concurrency.concurrent(vertex).and(earlier).first()]
        : undefined;
      earlier.add(vertex.rank);
      setters.set(key, earlier);
      if (!rival) continue;
      findings.warn(
        'END_CONFLICT',
        node.sources.find(({ name }) => name === key) ?? node,
        `One run can reach both ${pairOf(rival, vertex)}, and both set ${quote(key)} in its output.`,
        'Give the keys different names, or join the branches before one end. As it is, the later in `nodes` wins.',
      );
    }
  }
}

/** The nodes that lead only to a `first` join that this node also leads only to. They may write the same fields. */
function racersOf({ flow }: FlowContext): (vertex: Vertex) => RankSet {
  const endsAPath = ({ exits }: Vertex) => exits.length === 0 || exits.some(({ targets }) => targets.isEmpty());
  const pathEnds = rankSet(flow.vertices.filter(endsAPath).map(({ rank }) => rank));
  const firstJoins = rankSet(flow.vertices.filter(({ node }) => node.config.join === 'first').map(({ rank }) => rank));
  const funnelOf = remember(({ upstream, rank }) =>
    upstream.without(spread(pathEnds, (end) => flow.vertices[end]?.sources, rank)),
  );
  return remember((vertex) => {
    const joins = verticesIn(flow, firstJoins).filter(({ upstream }) => upstream.has(vertex.rank));
    return unionOf(joins.map(funnelOf).filter((funnel) => funnel.has(vertex.rank)));
  });
}

function isReplaced(field: Field | undefined): boolean {
  return field !== undefined && (field.reducer ?? 'replace') === 'replace';
}

function onePerField<Access extends { field: string | null }>(accesses: Access[]): Access[] {
  const seen = new Set<string | null>();
  return accesses.filter(({ field }) => !seen.has(field) && seen.add(field));
}

function pairOf(first: Vertex, second: Vertex): string {
  return `${quote(first.node.id)} and ${quote(second.node.id)}`;
}

function subjectOf({ field }: StateRead): string {
  return field === null ? 'the whole state' : quote(field);
}
