import { expect, onTestFinished, test } from 'vitest';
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
