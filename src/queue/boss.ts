import { escapeIdentifier } from 'pg';
import { PgBoss } from 'pg-boss';
import type { Logger } from '../base/log.js';
import type { Database } from '../db/database.js';
import type { Connection } from './connection.js';

export const RUNS = 'runs';

/** A job that is not touched for this long goes back to the queue. pg-boss allows no less. */
export const TAKEOVER_SECONDS = 10;

const DAY_SECONDS = 24 * 60 * 60;
const LARGEST_INTEGER = 2 ** 31 - 1;

/** Installs what is missing. Any number of processes may do so at once. */
export async function startBoss(db: Database, connection: Connection, log: Logger): Promise<PgBoss> {
  const boss = new PgBoss({
    db: connection,
    backend: connection.embedded ? 'pglite' : 'postgres',
    // Supervising finds dead workers' jobs. A process that is alone has none to find once it has started.
    supervise: !connection.embedded,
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
    await createRunQueue(boss);
    await admitTenants(db, connection);
    if (connection.embedded) await releaseActiveJobs(boss, connection);
    return boss;
  } catch (error) {
    await boss.stop();
    throw error;
  }
}

function createRunQueue(boss: PgBoss): Promise<void> {
  return boss.createQueue(RUNS, {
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

/** Lets the role that tenants' transactions run as reach their own jobs. The owner, who fetches, is not bound. */
async function admitTenants(db: Database, connection: Connection): Promise<void> {
  const roles = await db.withTenant('', (tx) => tx.$queryRaw<{ name: string }[]>`SELECT current_user::text AS name`);
  for (const { name } of roles) {
    const role = escapeIdentifier(name);
    // Altering the table stops all work on it, so that is done only when something is missing.
    await connection.executeSql(`
      BEGIN;
      SET LOCAL lock_timeout = '30s';
      SELECT pg_advisory_xact_lock(hashtext('weft.queue'));
      GRANT USAGE ON SCHEMA pgboss TO ${role};
      GRANT SELECT ON pgboss.queue TO ${role};
      DO $$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = 'pgboss.job_common'::regclass) THEN
          ALTER TABLE pgboss.job_common ENABLE ROW LEVEL SECURITY;
          CREATE POLICY tenant ON pgboss.job_common USING (group_id = current_setting('app.tenant', true));
        END IF;
      END $$;
      GRANT SELECT, INSERT, UPDATE, DELETE ON pgboss.job_common TO ${role};
      COMMIT;`);
  }
}

/** Whoever held a job in an embedded database is dead, or this process could not have opened it. */
async function releaseActiveJobs(boss: PgBoss, connection: Connection): Promise<void> {
  const { rows } = await connection.executeSql(`SELECT id FROM pgboss.job WHERE name = $1 AND state = 'active'`, [
    RUNS,
  ]);
  const ids = rows.map(({ id }: { id: string }) => id);
  if (ids.length > 0) await boss.fail(RUNS, ids);
}
