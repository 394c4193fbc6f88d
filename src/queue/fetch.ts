/**
 * Fetches jobs tenant by tenant, by the index `job_by_tenant`. pg-boss's own fetch goes through all tenants' jobs in
 * order of age, so with `ignoreGroups` or `groupConcurrency` each fetch would read the whole backlog that it passes
 * over. The rows are left just as its fetch leaves them, and heartbeats, fencing and takeover stay its work.
 */
import { type QueryResult, escapeLiteral } from 'pg';
import type { Database } from '../db/database.js';
import type { QueueName } from './boss.js';
import type { Job } from './jobs.js';

const DUE = `state < 'active' AND start_after <= now()`;

export interface Waiting {
  tenantId: string;
  /** Its jobs that are held, in any process. */
  active: number;
  /** When its next job was sent. */
  since: Date;
}

/** The tenants with a job that is due. It jumps from each to the next, however many jobs lie between. */
export async function findWaiting(db: Database, queue: QueueName): Promise<Waiting[]> {
  const { rows } = await db.queuePool.query<Waiting>(
    `WITH RECURSIVE waiting (tenant, since) AS (
       SELECT ''::text, now()
       UNION ALL
       SELECT next.* FROM waiting, LATERAL (
         SELECT group_id, created_on FROM pgboss.job_common WHERE name = $1 AND ${DUE} AND group_id > tenant
         ORDER BY group_id, priority DESC, created_on LIMIT 1
       ) next
     )
     SELECT tenant AS "tenantId", since, (${countActive('$1', 'tenant')})::int AS active
     FROM waiting WHERE tenant <> ''`,
    [queue],
  );
  return rows;
}

/**
 * Takes up to `most` jobs of one tenant, and leaves it with no more than `quota` active. It passes over keys that are
 * held and takes one job for each other key, so a short batch may leave some behind.
 */
export async function fetchJobs(
  db: Database,
  queue: QueueName,
  wanted: { tenantId: string; most: number; quota: number | null },
): Promise<Job[]> {
  const { most, quota } = wanted;
  const [name, tenant] = [escapeLiteral(queue), escapeLiteral(wanted.tenantId)];
  const limit = quota === null ? most : `greatest(0, least(${most}, ${quota} - (${countActive(name, tenant)})))`;
  // Under the lock, the second statement sees what every other process has taken. The two are one message and so one
  // transaction, which ends even if this process freezes.
  const [, fetched] = (await db.queuePool.query(`
    SELECT pg_advisory_xact_lock(hashtext(${name}), hashtext(${tenant}));
    WITH next AS (
      SELECT id, singleton_key, priority, created_on FROM pgboss.job_common job
      WHERE name = ${name} AND group_id = ${tenant} AND ${DUE} AND NOT EXISTS (
        SELECT FROM pgboss.job_common held
        WHERE held.name = ${name} AND held.state = 'active' AND held.policy = 'singleton'
          AND coalesce(held.singleton_key, '') = job.singleton_key
      )
      ORDER BY priority DESC, created_on LIMIT ${limit} FOR UPDATE SKIP LOCKED
    )
    UPDATE pgboss.job_common SET
      state = 'active', started_on = now(), heartbeat_on = now(),
      retry_count = retry_count + (started_on IS NOT NULL)::int
    WHERE name = ${name} AND id = ANY (ARRAY(
      SELECT DISTINCT ON (singleton_key) id FROM next ORDER BY singleton_key, priority DESC, created_on
    ))
    RETURNING id, name, data, retry_count AS "retryCount"`)) as unknown as [QueryResult, QueryResult<Job>];
  return fetched.rows;
}

function countActive(name: string, tenant: string): string {
  return `SELECT count(*) FROM pgboss.job_common WHERE name = ${name} AND group_id = ${tenant} AND state = 'active'`;
}
