import { expect, test } from 'vitest';
import { Prisma } from '../../src/db/database.js';
import { useDatabase } from './fixtures.js';
import { testIsolation } from './isolation-cases.js';

const shared = useDatabase();

async function readCatalogue() {
  const { rows } = await shared.db.queuePool.query(`
    SELECT relname AS name, relrowsecurity AND relforcerowsecurity AND EXISTS (
      SELECT FROM pg_policies WHERE tablename = relname AND qual LIKE '%app.tenant%'
        AND policyname = CASE relname WHEN 'chores' THEN 'no_tenant' ELSE 'tenant' END
    ) AS confined
    FROM pg_class
    WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname <> '_prisma_migrations'`);
  return { tables: rows.length, open: rows.filter((row) => !row.confined).map((row) => row.name) };
}

test('every table has forced row-level security and a policy', async () => {
  expect(await readCatalogue()).toEqual({ tables: Object.keys(Prisma.ModelName).length, open: [] });
});

test('a new table counts as open until its migration confines it', async ({ onTestFinished }) => {
  await shared.db.queuePool.query('CREATE TABLE notes (tenant_id text)');
  onTestFinished(async () => {
    await shared.db.queuePool.query('DROP TABLE notes');
  });
  expect((await readCatalogue()).open).toEqual(['notes']);

  await shared.db.queuePool.query(`CALL confine_to_tenant('notes')`);

  expect((await readCatalogue()).open).toEqual([]);
});

testIsolation(shared);
