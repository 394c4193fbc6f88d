/** How long one tenant's run takes to start while another has a backlog of 50,000. */
import { setTimeout as delay } from 'node:timers/promises';
import { createLogger } from '../src/base/log.js';
import { copyQueuedRun } from '../test/support/backlog.js';
import { echoFlow } from '../test/support/flows.js';
import { startPostgresServer } from '../test/support/postgres-server.js';
import { setQuotas } from '../test/support/quotas.js';
import { startServer } from '../test/support/server.js';
import { createTenant } from '../test/support/tenant.js';

const BACKLOG = 50_000;
const STARTS = 30;
const PROMISED_MS = 1000;

function medianAndWorst(times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  return [sorted[STARTS / 2], sorted[STARTS - 1]];
}

const postgres = await startPostgresServer({ fsync: true });
const options = { database: { url: postgres.url }, log: createLogger('error'), onQuery: undefined };
const server = await startServer(options);
try {
  const [busy, quiet] = [await createTenant(server), await createTenant(server)];
  const workflow = await quiet.publish(echoFlow());
  const countDone = () =>
    server.inspect((tx) => tx.run.count({ where: { tenantId: busy.tenantId, status: 'COMPLETED' } }));

  /** Gives the median. A backlog's delay is what the worst start takes beyond `usualMs`. */
  async function measure(name: string, usualMs?: number) {
    const doneBefore = await countDone();
    const times: number[] = [];
    const cpuTimes: number[] = [];
    for (let count = 0; count < STARTS; count++) {
      await delay(100);
      const [sentAt, cpuBefore] = [Date.now(), process.cpuUsage()];
      const run = await workflow.start();
      // Until the start is committed and a caller has seen it, which is later than the run's own `startedAt`.
      while ((await run.status()) === 'QUEUED');
      times.push(Date.now() - sentAt);
      const { user, system } = process.cpuUsage(cpuBefore);
      cpuTimes.push(Math.round((user + system) / 1000));
    }
    const done = (await countDone()) - doneBefore;
    const [[median, worst], cpu] = [medianAndWorst(times), medianAndWorst(cpuTimes)];
    console.log(`${name}: median ${median} ms, worst ${worst} ms; ${done} of the backlog ran`);
    // Other work on the machine stretches the clock's time, and this far less.
    console.log(`  CPU time of this process meanwhile: median ${cpu[0]} ms, worst ${cpu[1]} ms`);
    if (usualMs !== undefined && (worst - usualMs > PROMISED_MS || done === 0)) {
      console.log(`  MISSED: the backlog must move, and delay no start by more than ${PROMISED_MS} ms`);
      process.exitCode = 1;
    }
    return median;
  }

  await workflow.start().output();
  const usualMs = await measure('No backlog');
  await setQuotas(busy, { concurrentRuns: 0 });
  const first = await (await busy.publish(echoFlow())).start();
  await copyQueuedRun(server.services.db, busy.tenantId, first.id, BACKLOG - 1);
  await setQuotas(busy, { concurrentRuns: 5 });
  await measure('Backlog with a quota of 5', usualMs);
  await setQuotas(busy, { concurrentRuns: null });
  await measure('Backlog with no quota', usualMs);
  await Promise.all([busy.close(), quiet.close()]);
} finally {
  await server.close();
  await postgres.stop();
}
