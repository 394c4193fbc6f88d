import { expect, test } from 'vitest';
import { FairQueue } from '../../src/db/fair-queue.js';

test('tenants are served in turn, each in its own order, and a failure frees its connection', async () => {
  const queue = new FairQueue(1);
  const served = [];

  await Promise.allSettled(
    ['a1', 'a2', 'a3', 'a4', 'b1', 'b2', 'c1'].map((name) =>
      queue.take(name[0], async () => {
        served.push(name);
        if (name === 'b1') throw new Error('Rolled back');
      }),
    ),
  );

  expect(served).toEqual(['a1', 'a2', 'b1', 'c1', 'a3', 'b2', 'a4']);
  expect(await queue.take('a', async () => 'free again')).toBe('free again');
});
