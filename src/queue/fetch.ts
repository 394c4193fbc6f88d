/**
 * Fetches jobs tenant by tenant, by the index `job_by_tenant`. pg-boss's own fetch goes through all tenants' jobs in
 * order of age, so with `ignoreGroups` or `groupConcurrency` each fetch would read the whole backlog that it passes
 * over. The rows are left just as its fetch leaves them, and heartbeats, fencing and takeover stay its work.
 */
import { required } from '../base/required.js';
import { type Database, Prisma, type Statement } from '../db/database.js';
import { sendTrip } from '../db/trip.js';
import { JOB_ORDER, type QueueName } from './boss.js';
import type { Job } from './jobs.js';

const due = Prisma.sql`state < 'active' AND start_after <= now()`;
const order = Prisma.raw(JOB_ORDER);

export interface Waiting {
  tenantId: string;
  /** Its jobs that are active, in any process. */
  active: number;
  /** When its next job came due. */
  since: Date;
}

/** The tenants with a job that is due. It jumps from each to the next, however many jobs lie between. */
export function findWaiting(db: Database, queue: QueueName): Promise<Waiting[]> {
  return queryByIndex(db, [
    Prisma.sql`
      WITH RECURSIVE waiting (tenant, since) AS (
        SELECT ''::text, now()
        UNION ALL
        SELECT next.* FROM waiting, LATERAL (
          SELECT group_id, start_after FROM pgboss.job_common WHERE name = ${queue} AND ${due} AND group_id > tenant
          ORDER BY group_id, ${order} LIMIT 1
        ) next
      )
      SELECT tenant AS "tenantId", since, (SELECT count(*)::int ${fromActive(queue, Prisma.sql`tenant`)}) AS active
      FROM waiting WHERE tenant <> ''`,
  ]);
}

/**
 * Takes up to `most` jobs of one tenant, and leaves it with no more than `quota` active. It passes over keys that are
 * active and takes one job for each other key, so a short batch may leave some behind.
 */
export function fetchJobs(
  db: Database,
  queue: QueueName,
  { tenantId, most, quota }: { tenantId: string; most: number; quota: number | null },
): Promise<Job[]> {
  const active = fromActive(queue, tenantId);
  const limit = quota === null ? most : Prisma.sql`greatest(0, least(${most}, ${quota} - (SELECT count(*) ${active})))`;
  // Under the lock, the second statement sees what every other process has taken.
  return queryByIndex(db, [
    Prisma.sql`SELECT pg_advisory_xact_lock(hashtext(${queue}), hashtext(${tenantId}))`,
    Prisma.sql`
      WITH next AS (
        SELECT ctid, singleton_key, priority, started_on, start_after FROM pgboss.job_common
        WHERE name = ${queue} AND group_id = ${tenantId} AND ${due}
          AND singleton_key NOT IN (SELECT singleton_key ${active})
        ORDER BY ${order} LIMIT ${limit} FOR UPDATE SKIP LOCKED
      )
      UPDATE pgboss.job_common SET
        state = 'active', started_on = now(), heartbeat_on = now(),
        retry_count = retry_count + (started_on IS NOT NULL)::int
      WHERE ctid = ANY (ARRAY(SELECT DISTINCT ON (singleton_key) ctid FROM next ORDER BY singleton_key, ${order}))
      RETURNING id, name, data, retry_count AS "retryCount"`,
  ]);
}

function fromActive(queue: QueueName, tenant: string | Prisma.Sql): Prisma.Sql {
  return Prisma.sql`FROM pgboss.job_common WHERE name = ${queue} AND group_id = ${tenant} AND state = 'active'`;
}

/**
 * A backlog arrives while the statistics still say that the table is empty, and the planner would then sort it all.
 * The statements are one trip and so one transaction, which ends even if this process freezes.
 */
async function queryByIndex<Row>({ queuePool }: Database, statements: Statement[]): Promise<Row[]> {
  const byIndex = Prisma.sql`
    SELECT set_config('enable_sort', 'off', true), set_config('enable_seqscan', 'off', true),
      set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)`;
  const [result] = await sendTrip(queuePool, [byIndex, ...statements], {
    kind: 'queue',
    answered: statements.slice(-1),
  });
  return required(result).rows as Row[];
}
