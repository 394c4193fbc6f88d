import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { startUpkeep } from '../../src/queue/upkeep.js';
import { log, useDatabase } from '../db/fixtures.js';

const shared = useDatabase();

test('workers take turns at a chore, and go on after a turn that fails', async () => {
  const seen: string[] = [];
  const chore = {
    name: 'turns',
    everyMs: 5,
    async run() {
      seen.push('begin');
      await shared.db.queuePool.query('SELECT pg_sleep(0.02)');
      seen.push('end');
      if (seen.length === 2) throw new Error('The first turn fails');
    },
  };

  const workers = [1, 2, 3].map(() => startUpkeep(shared.db, [chore], log));
  await vi.waitUntil(() => seen.length >= 8, 60_000);
  await Promise.all(workers.map((worker) => worker.stop()));

  expect(seen.join(' ')).toMatch(/^(begin end ?)+$/);
});

test('a worker takes over a turn that has lapsed, and stopping interrupts its own', async () => {
  await shared.db.queuePool.query(`INSERT INTO chores VALUES ('long', 'of a dead worker', now())`);
  const run = vi.fn<(signal: AbortSignal) => Promise<void>>(async (signal) => {
    await once(signal, 'abort');
  });
  const worker = startUpkeep(shared.db, [{ name: 'long', everyMs: 5, run }], log);

  await vi.waitUntil(() => run.mock.calls.length > 0, 60_000);
  await worker.stop();

  const { rows } = await shared.db.queuePool.query(`SELECT due_at <= now() AS due FROM chores WHERE name = 'long'`);
  expect(rows).toEqual([{ due: true }]);
});
