import { fork } from 'node:child_process';
import { EventEmitter, on, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { createLogger } from '../../src/base/log.js';
import { openDatabase } from '../../src/db/open.js';
import { type RunJob, openQueue } from '../../src/queue/queue.js';

export const TENANT = 'ten_a';

type HeldJob = RunJob & { finish(): void; fail(error: Error): void };

/** What one process has: a database and a queue. */
export async function openNode(location, log = createLogger('silent')) {
  const db = await openDatabase(location, { log });
  const queue = await openQueue(db, { log });
  return {
    db,
    queue,
    send: (...requests) =>
      db.withTenant(TENANT, async (tx) => {
        for (const request of requests) await queue.sendRunJob(tx, { tenantId: TENANT, ...request });
      }),
    touch: (job: RunJob) => db.withTenant(job.tenantId, (tx) => job.touch(tx)),
    /** A statement in the tenant's transaction. */
    sql: (text: string) => db.withTenant(TENANT, (tx) => tx.$queryRawUnsafe<object[]>(text)),
    consume: (capacity = 10, whenFinished = onTestFinished) => consume(queue, capacity, whenFinished),
    async close() {
      await queue.close();
      await db.close();
    },
  };
}

/** A consumer whose handlers end only when the test says so. */
function consume(queue, capacity: number, whenFinished) {
  const emitter = new EventEmitter();
  const arrivals = on(emitter, 'job');
  const seen: HeldJob[] = [];
  const consumer = queue.consumeRuns(
    (job: RunJob) =>
      new Promise<void>((finish, fail) => {
        seen.push({ ...job, finish, fail });
        emitter.emit('job', seen.at(-1));
      }),
    { capacity },
  );
  function finishAndStop(): Promise<void> {
    const stopped = consumer.stop();
    for (const job of seen) job.finish();
    return stopped;
  }
  whenFinished(finishAndStop);
  return {
    next: async (): Promise<HeldJob> => (await arrivals.next()).value[0],
    runIds: () => seen.map(({ runId }) => runId),
    stop: (): Promise<void> => consumer.stop(),
    finishAndStop,
  };
}

/** Leaves a run's job active, with nobody to touch it. */
export async function killWhileHolding(location, runId: string): Promise<void> {
  const child = fork(new URL('hold-job.ts', import.meta.url), [JSON.stringify(location), TENANT, runId], {
    execArgv: ['--import', 'tsx'],
  });
  const exited = once(child, 'exit');
  await Promise.race([once(child, 'message'), exited]);
  if (!child.kill('SIGKILL')) throw new Error('The worker ended before it held the job.');
  await exited;
}
