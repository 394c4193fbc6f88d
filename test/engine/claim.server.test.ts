import { expect, vi } from 'vitest';
import { withConnection } from '../support/database.js';
import { approvalFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

test('a run that is slow to restore does not hold up the heartbeat of its worker', async ({ server, weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();

  await withConnection(server.location.url, async (connection) => {
    const blocked = `SELECT FROM pg_locks WHERE relation = 'checkpoints'::regclass AND NOT granted
      AND pg_backend_pid() = ANY (pg_blocking_pids(pid))`;
    await connection.query('BEGIN; LOCK TABLE checkpoints');
    await run.approve();
    await vi.waitFor(async () => expect((await connection.query(blocked)).rowCount).toBe(1), { timeout: 10_000 });

    const free = `SELECT FROM pgboss.job_common WHERE state = 'active' FOR UPDATE SKIP LOCKED`;
    await vi.waitFor(async () => expect((await connection.query(free)).rowCount).toBe(1));
  });

  expect(await run.output()).toEqual({ answer: 'yes' });
});
