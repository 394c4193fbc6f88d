/** The queries over the steps of a sample. They read only the columns that a summary keeps. */
import { Prisma, type Transaction } from '../../db/database.js';
import type { Sample } from './sample.js';

export const SLOW_MS = 5000;

/** A node's steps, in all versions. */
export interface NodeCounts {
  nodeId: string;
  steps: number;
  failed: number;
  retried: number;
  misfits: number;
  knownCostUsd: number;
  unpriced: number;
  /** The median and the 95th percentile. */
  times: number[];
}

export interface ExitCount {
  programId: string;
  nodeId: string;
  /** Null for the steps that failed with no exit to take. */
  exit: string | null;
  steps: number;
}

/** A node's steps in one version. Every number adds up across versions. */
export interface Tally {
  programId: string;
  nodeId: string;
  runs: number;
  steps: number;
  failedSteps: number;
  failedRuns: number;
  /** Retried for any cause but a reply that did not fit. */
  retriedSteps: number;
  retriedRuns: number;
  misfitSteps: number;
  misfitRuns: number;
  /** The runs that spent `SLOW_MS` in it. */
  slowRuns: number;
  workMs: number;
  costUsd: number;
  commonestError: string | null;
}

/** `OFFSET 0` keeps the planner to one range of the primary key for each run, where it might read the whole table. */
function stepsOf({ versions }: Sample): Prisma.Sql {
  const runIds = versions.flatMap((version) => version.runIds);
  const programIds = versions.flatMap((version) => version.runIds.map(() => version.programId));
  return Prisma.sql`
    unnest(${runIds}::text[], ${programIds}::text[]) sample (id, program_id), LATERAL (
      SELECT run_id, number, node_id, status, attempts, misfits, exit, error_code, started_at, finished_at,
        input_tokens, cost_usd, round(date_part('epoch', finished_at - started_at) * 1000) AS ms
      FROM steps WHERE run_id = sample.id AND status IN ('COMPLETED', 'FAILED') AND NOT mocked AND NOT reused
      OFFSET 0
    ) step`;
}

export function countNodes(tx: Transaction, sample: Sample): Promise<NodeCounts[]> {
  return tx.$queryRaw`
    SELECT node_id AS "nodeId", count(*)::int AS steps,
      count(*) FILTER (WHERE status = 'FAILED')::int AS failed,
      count(*) FILTER (WHERE attempts > 1)::int AS retried,
      sum(misfits)::int AS misfits,
      coalesce(sum(cost_usd), 0) AS "knownCostUsd",
      (count(input_tokens) - count(cost_usd))::int AS unpriced,
      percentile_disc(ARRAY[0.5, 0.95]) WITHIN GROUP (ORDER BY coalesce(ms, 0)) AS times
    FROM ${stepsOf(sample)} GROUP BY node_id`;
}

export function countExits(tx: Transaction, sample: Sample): Promise<ExitCount[]> {
  return tx.$queryRaw`
    SELECT program_id AS "programId", node_id AS "nodeId", exit, count(*)::int AS steps
    FROM ${stepsOf(sample)} GROUP BY 1, 2, 3`;
}

/**
 * Counts by run first, so that one run with a long loop is not taken for many. A step of the nodes `callers` that ran
 * a child worked for as long as the child did, which leaves out the child's waits. Passes that overlap count once.
 */
export function tallySteps(tx: Transaction, sample: Sample, callers: string[]): Promise<Tally[]> {
  return tx.$queryRaw`
    WITH by_run AS (
      SELECT program_id, node_id, count(*) AS steps,
        count(*) FILTER (WHERE status = 'FAILED') AS failed,
        count(*) FILTER (WHERE attempts > 1 AND attempts - (status = 'COMPLETED')::int > misfits) AS retried,
        count(*) FILTER (WHERE misfits > 0) AS misfit,
        least(
          sum(coalesce(CASE WHEN node_id = ANY(${callers}::text[]) THEN (
            SELECT sum(running_ms) FROM runs WHERE parent_id = step.run_id AND parent_step = step.number
          ) END, ms)),
          date_part('epoch', max(finished_at) - min(started_at)) * 1000
        ) AS work_ms,
        sum(cost_usd) AS cost_usd, min(error_code) AS error_code
      FROM ${stepsOf(sample)} GROUP BY program_id, node_id, run_id
    )
    SELECT program_id AS "programId", node_id AS "nodeId", count(*)::int AS runs, sum(steps)::int AS steps,
      sum(failed)::int AS "failedSteps", count(*) FILTER (WHERE failed > 0)::int AS "failedRuns",
      sum(retried)::int AS "retriedSteps", count(*) FILTER (WHERE retried > 0)::int AS "retriedRuns",
      sum(misfit)::int AS "misfitSteps", count(*) FILTER (WHERE misfit > 0)::int AS "misfitRuns",
      count(*) FILTER (WHERE work_ms >= ${SLOW_MS})::int AS "slowRuns",
      coalesce(sum(work_ms), 0) AS "workMs", coalesce(sum(cost_usd), 0) AS "costUsd",
      mode() WITHIN GROUP (ORDER BY error_code) AS "commonestError"
    FROM by_run GROUP BY program_id, node_id`;
}
