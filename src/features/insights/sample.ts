import type { Limits } from '../../base/limits.js';
import type { Transaction } from '../../db/database.js';
import { type Window, withRunsOf } from './window.js';

/** Each has to be compiled, to tell what its exits are. */
const MOST_VERSIONS = 25;
/** Short runs cost a look into the index each, so their number has a bound of its own. */
const STEPS_PER_RUN = 10;

/** The runs whose steps are read. */
export interface Sample {
  /** The version that ran last is first. */
  versions: { programId: string; runIds: string[] }[];
  runs: number;
  /** Whether any run was left out, for any of the bounds. */
  partial: boolean;
}

/**
 * Takes whole runs until they have `insightSteps` steps. They are taken in the order of a hash, which spreads them
 * evenly over the window: the newest alone would miss a branch that is taken only on Mondays.
 */
export async function selectSample(tx: Transaction, window: Window, limits: Limits): Promise<Sample> {
  const rows = await tx.$queryRaw<{ programId: string; runIds: string[]; among: number; truncated: boolean }[]>`
    ${withRunsOf(window, limits.insightRuns)}, versions AS (
      SELECT program_id, max(created_at) AS last_run, sum(count(*)) OVER ()::int AS among
      FROM counted GROUP BY program_id ORDER BY last_run DESC LIMIT ${MOST_VERSIONS}
    ), drawn AS MATERIALIZED (
      SELECT *, coalesce((SELECT max(number) FROM steps WHERE run_id = shuffled.id), 0) AS steps FROM (
        SELECT id, program_id, hashtext(id) AS place FROM counted
        WHERE program_id = ANY(ARRAY(SELECT program_id FROM versions))
        ORDER BY place LIMIT ${Math.ceil(limits.insightSteps / STEPS_PER_RUN)}
      ) shuffled
    )
    SELECT program_id AS "programId", array_agg(id) AS "runIds", among,
      (SELECT count(*) = ${limits.insightRuns} FROM newest) AS truncated
    FROM (SELECT *, sum(steps) OVER (ORDER BY place, id) - steps AS before FROM drawn) taken
      JOIN versions USING (program_id)
    WHERE before < ${limits.insightSteps}
    GROUP BY program_id, among, last_run ORDER BY last_run DESC`;

  const runs = rows.reduce((sum, { runIds }) => sum + runIds.length, 0);
  const partial = rows.some(({ among, truncated }) => truncated || runs < among);
  return { versions: rows, runs, partial };
}
