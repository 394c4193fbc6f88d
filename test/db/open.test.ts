import { expect, test } from 'vitest';
import { openDatabase } from '../../src/db/open.js';
import { createTestDatabase } from '../support/database.js';
import { createTenant, log, useDatabase } from './fixtures.js';

const shared = useDatabase();

test('a transaction that hid a failed statement does not pass for committed', async () => {
  const hiding = shared.db.withTenant('a', (tx) => tx.$queryRaw`SELECT 1 / 0`.catch(() => 'ignored'));
  await expect(hiding).rejects.toThrow('rolled back');
});

test('a failed statement of the queue does not spoil the next', async () => {
  await expect(shared.db.queuePool.query('BEGIN; SELECT 1 / 0; COMMIT')).rejects.toThrow('division by zero');
  expect((await shared.db.queuePool.query('SELECT 1 AS one')).rows).toEqual([{ one: 1 }]);
});

test('far more transactions than connections all commit', async () => {
  const id = await createTenant(shared.db);
  const data = { draftRevision: { increment: 1 } };

  await Promise.all(
    Array.from({ length: 100 }, () => shared.db.withTenant(id, (tx) => tx.workflow.updateMany({ data }))),
  );

  expect(await shared.db.withTenant(id, (tx) => tx.workflow.findMany())).toMatchObject([{ draftRevision: 101 }]);
});

test('closing finishes the transactions under way and refuses new ones', async ({ onTestFinished }) => {
  const { location, drop } = await createTestDatabase();
  onTestFinished(drop);
  const db = await openDatabase(location, { log });
  const counts = Promise.all(Array.from({ length: 20 }, () => db.withTenant('a', (tx) => tx.tenant.count())));

  await db.close();

  expect(await counts).toEqual(Array(20).fill(0));
  await expect(db.withTenant('a', (tx) => tx.tenant.count())).rejects.toThrow('The database is closed.');
});
