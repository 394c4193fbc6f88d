import { expect, test } from 'vitest';
import { Prisma } from '../../src/db/database.js';
import { createGate } from '../support/loopback.js';
import { createTenant, useDatabase } from './fixtures.js';

const shared = useDatabase();
const bump = Prisma.sql`UPDATE workflows SET draft_revision = draft_revision + 1`;
const write = (id: string, statement) => shared.db.withTenant(id, async (tx) => tx.defer(statement));
const revisionIn = async (id: string) =>
  (await shared.db.withTenant(id, (tx) => tx.workflow.findFirstOrThrow())).draftRevision;

test('one that has to wait for a lock holds up none that came with it', async () => {
  const id = await createTenant(shared.db);
  const [locked, released] = [createGate(), createGate()];
  const holder = shared.db.withTenant(id, async (tx) => {
    await tx.query(bump);
    locked.open();
    await released.opened;
  });
  await locked.opened;

  const blocked = write(id, bump);
  await write(id, Prisma.sql`UPDATE workspaces SET name = 'Renamed'`);
  released.open();

  await Promise.all([holder, blocked]);
  expect(await revisionIn(id)).toBe(3);
});

test('a shared commit whose connection is lost is not sent again, since it may have gone through', async () => {
  const id = await createTenant(shared.db);
  const hangUp = Prisma.sql`SELECT pg_terminate_backend(pg_backend_pid()) WHERE set_config('role', 'none', true) <> ''`;

  const outcomes = await Promise.allSettled([write(id, bump), write(id, hangUp)]);

  expect(outcomes).toMatchObject([{ reason: { code: expect.any(String) } }, { status: 'rejected' }]);
  expect(await revisionIn(id)).toBe(1);
});
