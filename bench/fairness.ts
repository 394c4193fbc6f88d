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

const postgres = await startPostgresServer({ fsync: true });
const options = { database: { url: postgres.url }, log: createLogger('error'), onQuery: undefined };
const server = await startServer(options);
try {
  const [busy, quiet] = [await createTenant(server), await createTenant(server)];
  const workflow = await quiet.publish(echoFlow());
  const countDone = () =>
    server.inspect((tx) => tx.run.count({ where: { tenantId: busy.tenantId, status: 'COMPLETED' } }));

  async function measure(name: string) {
    const doneBefore = await countDone();
    const times: number[] = [];
    for (let count = 0; count < STARTS; count++) {
      await delay(100);
      const sentAt = Date.now();
      const run = await workflow.start();
      // Until the start is committed and a caller has seen it, which is later than the run's own `startedAt`.
      while ((await run.status()) === 'QUEUED');
      times.push(Date.now() - sentAt);
    }
    times.sort((a, b) => a - b);
    const done = (await countDone()) - doneBefore;
    console.log(`${name}: median ${times[STARTS / 2]} ms, worst ${times.at(-1)} ms; ${done} of the backlog ran`);
  }

  await workflow.start().output();
  await measure('No backlog');
  await setQuotas(busy, { concurrentRuns: 0 });
  const first = await (await busy.publish(echoFlow())).start();
  await copyQueuedRun(server.services.db, busy.tenantId, first.id, BACKLOG - 1);
  await setQuotas(busy, { concurrentRuns: 5 });
  await measure('Backlog with a quota of 5');
  await setQuotas(busy, { concurrentRuns: null });
  await measure('Backlog with no quota');
  await Promise.all([busy.close(), quiet.close()]);
} finally {
  await server.close();
  await postgres.stop();
}
