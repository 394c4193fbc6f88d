// The API is in this process, and the worker in another, which is held at the very place where the two could cross.
import { describe, expect, vi } from 'vitest';
import { withConnection } from '../support/database.js';
import { approvalFlow, echoFlow } from '../support/flows.js';
import { testWith } from '../support/weft.js';
import { startFaultyWeft } from './faults.js';
import { addTool, call, forkOf } from './shop.js';

const test = testWith({ worker: false }).extend({
  worker: [
    async ({ server }, use) => {
      const worker = await startFaultyWeft(server);
      worker.work();
      await use(worker);
      await worker.kill('SIGKILL');
    },
    { scope: 'file' },
  ],
});
vi.setConfig({ testTimeout: 90_000 });

function untilBlocked(server) {
  const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  return withConnection(server.location.url, (connection) =>
    vi.waitFor(async () => expect((await connection.query(blocked)).rowCount).toBeGreaterThan(0), { timeout: 7000 }),
  );
}

async function endsOf(run) {
  const events = await run.events();
  return { status: await run.status(), lastEvents: events.filter(({ type }) => type === 'RUN_FINISHED').length };
}

describe('a run that was accepted survives a decision', () => {
  async function startReviewBesideCall(weft, tools) {
    await addTool(weft, tools, 'GET', 'look');
    return (await weft.publish(forkOf({ id: 'review', type: 'human' }, call('look')))).start();
  }

  test('just before it parks', async ({ weft, tools, worker }) => {
    const pause = worker.pauseAt('beforeCommit', { nth: 2 });
    const run = await startReviewBesideCall(weft, tools);
    await pause.reached;

    await run.approve();
    pause.resume();

    expect(await endsOf(run)).toEqual({ status: 'COMPLETED', lastEvents: 1 });
    expect((await run.events()).map(({ type }) => type)).not.toContain('RUN_WAITING');
  });

  test('while it parks', async ({ server, weft, tools, worker }) => {
    const pause = worker.pauseAt('parking');
    const run = await startReviewBesideCall(weft, tools);
    await pause.reached;

    const approving = run.approve();
    await untilBlocked(server);
    pause.resume();
    await approving;

    expect(await endsOf(run)).toEqual({ status: 'COMPLETED', lastEvents: 1 });
  });
});

describe('a run reaches one final status, and it never changes', () => {
  test('a cancel while it parks', async ({ server, weft, worker }) => {
    const pause = worker.pauseAt('parking');
    const run = await (await weft.publish(approvalFlow())).start();
    await pause.reached;

    const cancelling = run.cancel();
    await untilBlocked(server);
    pause.resume();
    await cancelling;

    expect(await endsOf(run)).toEqual({ status: 'CANCELLED', lastEvents: 1 });
    expect(await run.approvals()).toEqual([]);
  });

  test('a cancel just before it finishes', async ({ server, weft, worker }) => {
    const pause = worker.pauseAt('beforeCommit');
    const run = await (await weft.publish(echoFlow())).start({ value: 1 });
    await pause.reached;

    await run.cancel();
    pause.resume();
    const jobs = () => server.services.db.queuePool.query('SELECT FROM pgboss.job WHERE singleton_key = $1', [run.id]);
    await expect.poll(async () => (await jobs()).rowCount, { timeout: 20_000 }).toBe(0);

    expect(await endsOf(run)).toEqual({ status: 'CANCELLED', lastEvents: 1 });
    expect(await run.read('output')).toEqual({ output: null });
  });

  test('a cancel while it finishes', async ({ server, weft, worker }) => {
    const pause = worker.pauseAt('finishing');
    const run = await (await weft.publish(echoFlow())).start({ value: 1 });
    await pause.reached;

    const refusal = run.cancel().catch((error) => error);
    await untilBlocked(server);
    pause.resume();

    expect(await refusal).toMatchObject({ code: 'RUN_FINISHED' });
    expect(await endsOf(run)).toEqual({ status: 'COMPLETED', lastEvents: 1 });
  });

  test('a decision while its deadline finishes it', async ({ server, weft, worker }) => {
    const pause = worker.pauseAt('finishing');
    const run = await (await weft.publish(approvalFlow({ timeoutMs: 3000 }))).start();
    await run.untilEvent('STEP_WAITING');
    const [{ id: approvalId }] = await server.inspect((tx) => tx.wait.findMany({ where: { runId: run.id } }));
    await pause.reached;

    const deciding = weft.attempt('approvalDecide', { approvalId, approved: true });
    pause.resume();

    expect((await deciding).userErrors).toHaveLength(1);
    expect(await endsOf(run)).toEqual({ status: 'FAILED', lastEvents: 1 });
  });
});
