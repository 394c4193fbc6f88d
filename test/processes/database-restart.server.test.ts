import { expect, onTestFinished, test, vi } from 'vitest';
import { notify } from '../../src/db/notify.js';
import { Connection } from '../../src/db/pool.js';
import { runTopic } from '../../src/engine/topics.js';
import { addTool, call, flowOf } from '../guarantees/shop.js';
import { createGate } from '../support/loopback.js';
import { startPostgresServer } from '../support/postgres-server.js';
import { startServer } from '../support/server.js';
import { createTenant } from '../support/tenant.js';
import { startToolServer } from '../support/tool-server.js';

test('a call, a subscription and a `waitMs` ride out a restart of PostgreSQL that cuts off their reads', async () => {
  const postgres = await startPostgresServer();
  onTestFinished(() => postgres.stop());
  const tools = await startToolServer();
  onTestFinished(tools.close);
  const server = await startServer({ database: { url: postgres.url } });
  onTestFinished(() => server.close());
  const weft = await createTenant(server);
  onTestFinished(weft.close);
  const payment = createGate();
  await addTool(weft, tools, 'POST', 'pay', () => payment.opened.then(() => 'paid'));
  const workflow = await weft.publish(flowOf(call('pay')));
  const awaited = weft.mutate('runStart', { workflowId: workflow.id, waitMs: 600_000 }, 'run { status output }');
  await tools.untilCall('/pay');
  const run = weft.run((await workflow.read('runs { nodes { id } }')).runs.nodes[0]);
  const subscriber = run.follow();
  const seen = await subscriber.take(2);

  const blocker = new Connection({ connectionString: postgres.url });
  await blocker.connect();
  await blocker.query('BEGIN; LOCK TABLE runs');
  // A `waitMs` reads the run again only when a notice says that it may have come to rest.
  await server.inspect(async (tx) => notify(tx, runTopic(run.id), 'WAITING'));
  const blocked = async () => (await blocker.query('SELECT FROM pg_locks WHERE NOT granted')).rowCount;
  await vi.waitFor(async () => expect(await blocked()).toBeGreaterThanOrEqual(2), { timeout: 60_000 });
  const restarted = postgres.restart({ crash: true });
  await new Promise((resolve) => blocker.once('end', resolve));
  payment.open();
  await restarted;

  expect(await awaited).toEqual({ run: { status: 'COMPLETED', output: { result: 'paid' } } });
  expect([...seen, ...(await subscriber.take())]).toEqual(await run.events());
  expect(tools.callsTo('/pay')).toHaveLength(1);
});
