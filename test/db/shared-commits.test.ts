import { expect, test } from 'vitest';
import { Prisma } from '../../src/db/database.js';
import { createTenant, useDatabase } from './fixtures.js';

const shared = useDatabase();
const bump = Prisma.sql`UPDATE workflows SET draft_revision = draft_revision + 1`;
const revisionIn = async (id: string) =>
  (await shared.db.withTenant(id, (tx) => tx.workflow.findFirstOrThrow())).draftRevision;

const ask = (tenantId: string, number: number) =>
  shared.db.withTenant(tenantId, async (tx) => {
    const [row] = await tx.queryLast(Prisma.sql`
      SELECT ${number}::int AS number, txid_current()::text AS commit, (SELECT string_agg(id, ' ') FROM tenants) AS seen`);
    return row;
  });

test("a tenant's transactions of one trip share a commit, and no other tenant's does", async () => {
  const [ours, theirs] = [await createTenant(shared.db), await createTenant(shared.db)];

  const rows = await Promise.all([ask(ours, 0), ask(theirs, 1), ask(ours, 2), ask(theirs, 3)]);

  expect(rows).toMatchObject([ours, theirs, ours, theirs].map((seen, number) => ({ number, seen })));
  expect(rows.map(({ commit }) => commit === rows[0].commit)).toEqual([true, false, true, false]);
});

test('one that fails takes none of the others with it, and each is done once', async () => {
  const id = await createTenant(shared.db);
  const divide = (by: number) =>
    shared.db.withTenant(id, async (tx) => tx.defer(bump, Prisma.sql`SELECT 1 / ${by}::int`));

  const outcomes = await Promise.allSettled([1, 0, 1].map(divide));

  expect(outcomes.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect(await revisionIn(id)).toBe(3);
});
