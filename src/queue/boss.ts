import { escapeIdentifier } from 'pg';
import { PgBoss } from 'pg-boss';
import type { Logger } from '../base/log.js';
import type { Database } from '../db/database.js';

/** One for each kind of work, so that a backlog of one kind holds up no other. */
const QUEUES = ['runs', 'indexing'] as const;
export type QueueName = (typeof QUEUES)[number];

/** A job that is not touched for this long goes back to the queue. pg-boss allows no less. */
export const TAKEOVER_SECONDS = 10;

/**
 * A tenant's jobs start in this order. One that was taken over is as urgent as a resumed run. Those that are not due
 * come last within each kind, where a fetch need not pass over them.
 */
export const JOB_ORDER = '(priority > 0 OR started_on IS NOT NULL) DESC, start_after';

const DAY_SECONDS = 24 * 60 * 60;
const LARGEST_INTEGER = 2 ** 31 - 1;

/** Installs what is missing. Any number of processes may do so at once. */
export async function startBoss(db: Database, log: Logger): Promise<PgBoss> {
  const boss = new PgBoss({
    db: { executeSql: (text, values) => db.queuePool.query(text, values) },
    backend: db.embedded ? 'pglite' : 'postgres',
    // Supervising finds dead workers' jobs. A process that is alone has none to find once it has started.
    supervise: !db.embedded,
    superviseIntervalSeconds: 1,
    monitorIntervalSeconds: 1,
    monitorVacuum: false,
    flowIntervalSeconds: DAY_SECONDS,
    queueCacheIntervalSeconds: DAY_SECONDS,
    registerInstance: false,
    schedule: false,
  });
  boss.on('error', (error) => log.warn({ reason: error.message }, 'The queue could not do its upkeep'));
  boss.on('warning', ({ message }) => log.debug(message));
  try {
    await boss.start({ attempts: 3 });
    for (const queue of QUEUES) await createQueue(boss, queue);
    await admitTenants(db);
    if (db.embedded) for (const queue of QUEUES) await releaseActiveJobs(boss, db, queue);
    return boss;
  } catch (error) {
    await boss.stop();
    throw error;
  }
}

function createQueue(boss: PgBoss, queue: QueueName): Promise<void> {
  return boss.createQueue(queue, {
    policy: 'singleton',
    heartbeatSeconds: TAKEOVER_SECONDS,
    // A delay here would hold up takeovers too, so a handler's failure gets its delay from a fresh job.
    retryDelay: 0,
    // Each is the most that pg-boss takes. A job that expires is retried like any other.
    retryLimit: LARGEST_INTEGER,
    retentionSeconds: LARGEST_INTEGER,
    expireInSeconds: 14 * DAY_SECONDS,
  });
}

/** Lets the role of tenants' transactions reach each tenant's own jobs. The owner, who fetches, is not bound. */
async function admitTenants(db: Database): Promise<void> {
  const [role] = await db.withTenant('', (tx) => tx.$queryRaw<[{ name: string }]>`SELECT current_user::text AS name`);
  const grantee = escapeIdentifier(role.name);
  // Altering the table stops all work on it, so only the first start does.
  await db.queuePool.query(`
    SELECT pg_advisory_xact_lock(hashtext('weft.queue'));
    DO $$ BEGIN
      IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = 'pgboss.job_common'::regclass) THEN
        ALTER TABLE pgboss.job_common ENABLE ROW LEVEL SECURITY;
        CREATE POLICY tenant ON pgboss.job_common USING (group_id = current_setting('app.tenant', true));
        CREATE POLICY system ON pgboss.job_common
          USING (planned_for_system() AND current_setting('app.system', true) = 'on');
        CREATE INDEX job_by_tenant ON pgboss.job_common (name, group_id, ${JOB_ORDER}) WHERE state < 'active';
      END IF;
    END $$;
    GRANT USAGE ON SCHEMA pgboss TO ${grantee};
    GRANT SELECT ON pgboss.queue TO ${grantee};
    GRANT SELECT, INSERT, UPDATE, DELETE ON pgboss.job_common TO ${grantee}`);
}

/** Whoever held a job in an embedded database is dead, or this process could not have opened it. */
async function releaseActiveJobs(boss: PgBoss, db: Database, queue: QueueName): Promise<void> {
  const { rows } = await db.queuePool.query<{ id: string }>(
    `SELECT id FROM pgboss.job WHERE name = $1 AND state = 'active'`,
    [queue],
  );
  const ids = rows.map(({ id }) => id);
  if (ids.length > 0) await boss.fail(queue, ids);
}
