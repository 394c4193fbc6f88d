import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createEmbeddedDatabase, createTestDatabase } from '../support/database.js';
import { contentsOf, forTest, inside, newFile, refusal, succeeds, weftOn } from './backup/fixtures.js';

const LONG = { timeout: 300_000 };

test('every command refuses a database from a newer Weft, and changes nothing', LONG, async () => {
  const database = await forTest(createTestDatabase());
  const [earlier, unwritten] = [newFile(), newFile()];
  await succeeds(weftOn(database, ['backup', earlier]));
  await inside(database, (query) =>
    query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('1', '', '9001_later', now())`,
    ),
  );
  const before = await contentsOf(database);

  for (const args of [['serve'], ['worker'], ['migrate'], ['backup', unwritten], ['restore', earlier]]) {
    expect(await refusal(weftOn(database, args, { WEFT_PORT: '0' }))).toBe(
      'weft: The database comes from a newer Weft: it has the migration 9001_later. Upgrade Weft.\n',
    );
  }

  expect(await contentsOf(database)).toEqual(before);
  expect(await inside(database, (query) => query(`SELECT FROM pg_namespace WHERE nspname = 'pgboss'`))).toEqual([]);
  expect(readdirSync(dirname(unwritten))).toEqual([]);
});

test('so is one whose queue alone is newer', LONG, async () => {
  const database = await forTest(createTestDatabase());
  await succeeds(weftOn(database, ['migrate']));
  await inside(database, (query) => query('UPDATE pgboss.version SET version = version + 1'));

  for (const args of [['migrate'], ['backup', newFile()]]) {
    expect(await refusal(weftOn(database, args))).toMatch(/comes from a newer Weft: its queue has version \d+/);
  }
});

test.for([
  [1, 'Upgrade Weft.'],
  [-1, 'Run `weft backup` with that Weft'],
])('an embedded database whose PostgreSQL differs by %i is not opened', async ([difference, advice]) => {
  const database = await forTest(createEmbeddedDatabase());
  const file = join(database.location.directory, 'postgres/PG_VERSION');
  const version = Number(readFileSync(file, 'utf8')) + difference;
  writeFileSync(file, `${version}\n`);

  const message = await refusal(weftOn(database, ['migrate']));

  expect(message).toContain(`it has the files of PostgreSQL ${version}`);
  expect(message).toContain(advice);
});
