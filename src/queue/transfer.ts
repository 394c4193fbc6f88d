/** The jobs in a backup. They are kept as what pg-boss takes, not as its rows, whose shape changes with its versions. */
import type { PoolClient } from 'pg';
import type { JobInsert, PgBoss } from 'pg-boss';
import { readPages } from '../db/backup/snapshot.js';

export interface Jobs {
  queue: string;
  jobs: JobInsert[];
}

/** Nobody will hold a job where it is restored, so one that was held is waiting again, and urgent as after a takeover. */
const UNFINISHED = `
  SELECT name AS queue, json_build_object(
    'id', id, 'data', data, 'singletonKey', singleton_key, 'group', json_build_object('id', group_id),
    'priority', greatest(priority, (started_on IS NOT NULL)::int), 'startAfter', start_after
  ) AS job
  FROM pgboss.job WHERE state <= 'active'`;

export async function* readJobs(connection: PoolClient): AsyncGenerator<Jobs> {
  const { rowCount: isInstalled } = await connection.query(`SELECT WHERE to_regclass('pgboss.job') IS NOT NULL`);
  if (!isInstalled) return;
  for await (const page of readPages<{ queue: string; job: JobInsert }>(connection, UNFINISHED)) {
    for (const queue of new Set(page.map((row) => row.queue))) {
      yield { queue, jobs: page.filter((row) => row.queue === queue).map((row) => row.job) };
    }
  }
}

export async function insertJobs(boss: PgBoss, connection: PoolClient, { queue, jobs }: Jobs): Promise<void> {
  await boss.insert(queue, jobs, { db: { executeSql: (text, values) => connection.query(text, values) } });
}
