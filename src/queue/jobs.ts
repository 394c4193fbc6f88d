/**
 * The statements on jobs. Those on a leased job pass the job object, never its id, which fences them: once the job has
 * gone back to the queue or on to another worker, they change nothing.
 */
import { randomUUID } from 'node:crypto';
import type { Job as BossJob, Db as BossDb, PgBoss } from 'pg-boss';
import { type Database, Prisma, type Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import type { QueueName } from './boss.js';

/** Notified for each job sent. The payload is the time at which it comes due, or empty if it is due at once. */
export function topicOf(queue: QueueName): string {
  return `jobs ${queue}`;
}

export interface JobRequest {
  tenantId: string;
  /** What to look at, such as a run's id. */
  key: string;
  startAfter?: Date;
  /** Goes before the other jobs: for resumed and child runs. */
  urgent?: boolean;
}

interface JobData {
  tenantId: string;
  key: string;
  urgent: boolean;
  /** How many handlers in a row threw on the jobs that this one replaces. */
  failures: number;
}

export type Job = Pick<BossJob<JobData>, 'id' | 'data' | 'retryCount'> & { name: QueueName };

export async function sendJob(
  boss: PgBoss,
  tx: Transaction,
  queue: QueueName,
  request: JobRequest,
  failures = 0,
): Promise<void> {
  await insertJob(boss, tx, queue, request, failures);
  notify(tx, topicOf(queue), request.startAfter?.toISOString());
}

/** Sends a job as a fetch would leave it. Its key must have no other. */
export async function sendFetchedJob(
  boss: PgBoss,
  tx: Transaction,
  queue: QueueName,
  request: JobRequest,
): Promise<Job> {
  const job = await insertJob(boss, tx, queue, request, 0);
  tx.defer(Prisma.sql`
    UPDATE pgboss.job_common SET state = 'active', started_on = clock_timestamp(), heartbeat_on = clock_timestamp()
    WHERE name = ${queue} AND id = ${job.id}`);
  return job;
}

async function insertJob(
  boss: PgBoss,
  tx: Transaction,
  name: QueueName,
  request: JobRequest,
  failures: number,
): Promise<Job> {
  const { tenantId, key, startAfter, urgent = false } = request;
  const job = { id: randomUUID(), name, data: { tenantId, key, urgent, failures }, retryCount: 0 };
  await boss.send(name, job.data, {
    id: job.id,
    db: through(async (statement) => (tx.defer(statement), [])),
    singletonKey: key,
    group: { id: tenantId },
    priority: urgent ? 1 : 0,
    startAfter,
  });
  return job;
}

/** Has every consumer look for jobs again, once this transaction has committed. */
export function wakeConsumers(tx: Transaction, queue: QueueName): void {
  notify(tx, topicOf(queue));
}

/** Gives the ids of the jobs that are still ours. */
export async function touchJobs(boss: PgBoss, queue: QueueName, jobs: Job[], tx?: Transaction): Promise<Set<string>> {
  const { settled } = await boss.touch(queue, jobs, { db: tx && through(tx.query) });
  return new Set(settled);
}

/** Nothing reads a finished job, so it is deleted in the statement that would have marked it. */
export async function completeJob(boss: PgBoss, db: Database, job: Job): Promise<void> {
  await db.withTenant(job.data.tenantId, (tx) => boss.deleteJob(job.name, job, { db: through(tx.queryLast) }));
}

/** Deletes the jobs that wait for their time, of keys that nothing more will happen to. */
export async function dropDelayedJobs(tx: Transaction, queue: QueueName, keys: string[]): Promise<void> {
  await tx.$executeRaw`
    DELETE FROM pgboss.job_common
    WHERE name = ${queue} AND singleton_key = ANY(${keys}::text[]) AND state < 'active' AND start_after > now()`;
}

/** Gives up a job whose work is not done, for a fresh one. */
export function replaceJob(boss: PgBoss, db: Database, job: Job, failures: number, startAfter?: Date): Promise<void> {
  const { tenantId, key } = job.data;
  // It had reached the front, and must not go behind its tenant's backlog unless it has to wait anyway.
  const urgent = job.data.urgent || !startAfter;
  return db.withTenant(tenantId, async (tx) => {
    const { affected } = await boss.deleteJob(job.name, job, { db: through(tx.query) });
    if (affected > 0) await sendJob(boss, tx, job.name, { tenantId, key, urgent, startAfter }, failures);
  });
}

/** By the database's clock, which is the one that a fetch goes by. Infinite if no job is waiting for its time. */
export async function msUntilNextDue(db: Database, queue: QueueName): Promise<number> {
  const { rows } = await db.queuePool.query<{ ms: number | null }>(
    `SELECT ceil(extract(epoch FROM min(start_after) - now()) * 1000)::float8 AS ms
     FROM pgboss.job WHERE name = $1 AND state < 'active' AND NOT blocked AND start_after > now()`,
    [queue],
  );
  return rows[0]?.ms ?? Infinity;
}

function through(query: Transaction['query']): BossDb {
  return { executeSql: async (text, values) => ({ rows: await query({ text, values }) }) };
}
