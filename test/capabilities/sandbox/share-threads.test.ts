import { expect, test } from 'vitest';
import { shareThreads } from '../../../src/capabilities/sandbox/share-threads.js';

test("a newcomer's turn comes before the backlogs of those who fill the threads", async () => {
  const enqueue = shareThreads(2);
  const { signal } = new AbortController();
  const order = [];

  await Promise.all(
    'aaaabbbbc'.split('').map((tenantId) => enqueue(tenantId, signal, async () => void order.push(tenantId))),
  );

  expect(order.join('')).toBe('abcababab');
});
