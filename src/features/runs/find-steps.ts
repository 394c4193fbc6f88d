/** Ways into a run that is too long to read whole. Each goes through one range of the steps' primary key for each run. */
import { ensure } from '../../base/ensure.js';
import { UserError } from '../../base/errors.js';
import type { Step, Transaction } from '../../db/database.js';
import { matchingIfGiven } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader } from '../loader.js';
import { type Page, type PageRequest, numberAfter, pageSizeOf } from '../pages.js';
import { defineStepLoader } from './shared-steps.js';
import { listSteps, pageOfSteps, stepIdOf, stepKeyOf } from './steps.js';

type StepKey = Pick<Step, 'runId' | 'number'>;

interface StepFilter {
  topLevel?: boolean | null;
  pass?: { loopStepId: string; index: number } | null;
  nodeId?: string | null;
  status?: Step['status'][] | null;
}

interface Search {
  run: string;
  after: number;
  take: number;
  top?: boolean | null;
  /** A regular expression for the key of the frame. */
  frames?: string;
  nodes?: string[];
  statuses?: string[] | null;
}

export interface RunNode {
  nodeId: string;
  stepCount: number;
  exits: string[];
  latestStep: Step;
}

/** In the order of the keys. A run that is being deleted may have lost some. */
async function selectSteps(tx: Transaction, keys: StepKey[]): Promise<(Step | undefined)[]> {
  const numbers = new Map<string, number[]>();
  for (const { runId, number } of keys) ensure(numbers, runId, () => []).push(number);
  const OR = [...numbers].map(([runId, some]) => ({ runId, number: { in: some } }));
  const byId = new Map((await tx.step.findMany({ where: { OR } })).map((step) => [stepIdOf(step), step]));
  return keys.map((key) => byId.get(stepIdOf(key)));
}

const loadStep = defineLoader((_, tx, keys: StepKey[]) => selectSteps(tx, keys));

export async function findStep(ctx: RequestContext, runId: string, stepId: string): Promise<Step | null> {
  const key = stepKeyOf(stepId);
  return key?.runId === runId ? ((await loadStep(ctx, key)) ?? null) : null;
}

const loadMatches = defineLoader<Search, Step[]>(async (_, tx, searches) => {
  const asked = JSON.stringify(searches.map((search, place) => ({ ...search, place })));
  const keys = await tx.$queryRaw<(StepKey & { place: number })[]>`
    SELECT place, run AS "runId", number
    FROM jsonb_to_recordset(${asked}::text::jsonb) asked (
      place int, run text, after int, take int, top boolean, frames text, nodes text[], statuses text[]
    ), LATERAL (
      SELECT number FROM steps WHERE run_id = run AND number > after
        AND (top IS NULL OR top = (frame = '')) AND (frames IS NULL OR frame ~ frames)
        AND (nodes IS NULL OR node_id = ANY(nodes)) AND (statuses IS NULL OR status::text = ANY(statuses))
      ORDER BY number LIMIT take
    ) step ORDER BY number`;
  const steps = await selectSteps(tx, keys);
  const matches = searches.map((): Step[] => []);
  keys.forEach(({ place }, index) => steps[index] && matches[place]?.push(steps[index]));
  return matches;
});

export async function searchSteps(
  ctx: RequestContext,
  runId: string,
  { filter, ...page }: PageRequest & { filter?: StepFilter | null },
): Promise<Page<Step>> {
  if (!filter) return listSteps(ctx, runId, page);
  const size = pageSizeOf(ctx, page);
  const steps = await loadMatches(ctx, {
    run: runId,
    after: numberAfter(page),
    take: size + 1,
    top: filter.topLevel,
    frames: filter.pass ? framesOf(runId, filter.pass) : undefined,
    nodes: matchingIfGiven(filter.nodeId)?.in,
    statuses: filter.status,
  });
  return pageOfSteps(steps, size);
}

/** The key of a pass ends in `/STEP.ATTEMPT:INDEX`: see `passPrefix`. */
function framesOf(runId: string, { loopStepId, index }: NonNullable<StepFilter['pass']>): string {
  const loop = stepKeyOf(loopStepId);
  if (loop?.runId === runId) return `/${loop.number}[.][0-9]+:${index}$`;
  throw new UserError('INPUT_INVALID', '`loopStepId` must be the id of a step of this run.', 'filter.pass.loopStepId');
}

export const loadPassCount = defineStepLoader(async (tx, _, steps): Promise<number[]> => {
  const loops = await tx.$queryRaw<(StepKey & { passes: number })[]>`
    SELECT run_id AS "runId", split_part(split_part(frame, '/', -1), '.', 1)::int AS number,
      max(iteration[cardinality(iteration)]) + 1 AS passes
    FROM steps WHERE run_id = ANY(${[...new Set(steps.map(({ runId }) => runId))]}::text[]) AND frame <> ''
    GROUP BY 1, 2`;
  const counts = new Map(loops.map((loop) => [stepIdOf(loop), loop.passes]));
  return steps.map((step) => counts.get(stepIdOf(step)) ?? 0);
});

export async function listRunNodes(ctx: RequestContext, runId: string, first: number): Promise<RunNode[]> {
  if (first < 1) throw new UserError('INPUT_INVALID', '`first` must be at least 1.', 'first');
  return (await loadRunNodes(ctx, runId)).slice(0, first);
}

const loadRunNodes = defineLoader<string, RunNode[]>(async (_, tx, runIds) => {
  const rows = await tx.$queryRaw<(StepKey & Omit<RunNode, 'latestStep'>)[]>`
    SELECT run_id AS "runId", node_id AS "nodeId", count(started_at)::int AS "stepCount",
      coalesce(array_agg(DISTINCT exit) FILTER (WHERE exit IS NOT NULL), '{}') AS exits,
      coalesce(
        max(number) FILTER (WHERE finished_at IS NULL), max(number) FILTER (WHERE started_at IS NOT NULL), max(number)
      ) AS number
    FROM steps WHERE run_id = ANY(${runIds}::text[]) GROUP BY run_id, node_id ORDER BY min(steps.number)`;
  const latest = await selectSteps(tx, rows);
  const nodes = rows.flatMap((row, index) => (latest[index] ? { ...row, latestStep: latest[index] } : []));
  return byRun(runIds, nodes);
});
