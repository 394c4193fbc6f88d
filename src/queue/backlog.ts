import type { Database } from '../db/database.js';

/** Counting stops here, so that a deep queue is no dearer to watch. The age still tells how far behind it is. */
const MOST_COUNTED = 100_000;

export interface Backlog {
  queue: string;
  /** Jobs that are due and that no worker has. */
  depth: number;
  oldestSeconds: number;
}

export async function readBacklogs(db: Database): Promise<Backlog[]> {
  const due = `FROM pgboss.job_common WHERE name = queue.name AND NOT blocked AND start_after <= now()`;
  // Within one state, the index has the oldest job first.
  const oldest = (state: string) => `(SELECT min(start_after) ${due} AND state = '${state}')`;
  const { rows } = await db.queuePool.query<Backlog>(
    `SELECT name AS queue,
       (SELECT count(*)::int FROM (SELECT ${due} AND state < 'active' LIMIT ${MOST_COUNTED}) AS counted) AS depth,
       extract(epoch FROM now() - least(${oldest('created')}, ${oldest('retry')}, now()))::float8 AS "oldestSeconds"
     FROM pgboss.queue`,
  );
  return rows;
}
