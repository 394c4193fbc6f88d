import { expect, onTestFinished, test, vi } from 'vitest';
import { createEmbeddedDatabase } from '../support/database.js';
import { killWhileHolding, openNode } from './harness.js';

test('on the embedded database, the job of a killed process goes on at the next start', async () => {
  const { location, drop } = await createEmbeddedDatabase();
  onTestFinished(drop);
  await killWhileHolding(location, 'a');

  const node = await openNode(location);
  onTestFinished(() => node.close());

  expect(await node.sql('SELECT state::text FROM pgboss.job_common')).toEqual([{ state: 'retry' }]);
  expect((await node.consume().next()).runId).toBe('a');
});

test('on the embedded database, a job is kept however long its heartbeat is held up', async () => {
  const { location, drop } = await createEmbeddedDatabase();
  onTestFinished(drop);
  const node = await openNode(location);
  onTestFinished(() => node.close());
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  await node.send({ runId: 'a' });
  const job = await node.consume().next();

  vi.advanceTimersByTime(20_000);

  expect(job.signal.aborted).toBe(false);
});
