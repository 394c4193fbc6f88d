import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { lockDirectory } from '../../../src/db/embedded/lock-directory.js';

const root = await mkdtemp(join(tmpdir(), 'weft-lock-'));
afterAll(() => rm(root, { recursive: true }));

test('a directory is locked until it is unlocked, however long its path', async () => {
  const directory = join(root, 'long '.repeat(40));
  const unlock = await lockDirectory(directory);
  await expect(lockDirectory(directory)).rejects.toThrow('in use');

  await unlock();

  const unlockAgain = await lockDirectory(directory);
  await unlockAgain();
});

test('of those who try at the same moment, at most one gets the lock', async () => {
  const attempts = await Promise.allSettled(Array.from({ length: 10 }, () => lockDirectory(join(root, 'contested'))));
  const unlocks = attempts.filter((attempt) => attempt.status === 'fulfilled').map(({ value }) => value);

  expect(unlocks.length).toBeLessThanOrEqual(1);
  await Promise.all(unlocks.map((unlock) => unlock()));
});
