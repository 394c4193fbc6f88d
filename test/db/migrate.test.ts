import { expect, test } from 'vitest';
import { migrate, readMigrations } from '../../src/db/migrate.js';
import { log, useDatabase } from './fixtures.js';

const shared = useDatabase();
const released = await readMigrations();
const apply = (migrations: typeof released) => migrate(shared.db.queuePool, migrations, log);
const select = async (sql: string) => (await shared.db.queuePool.query(sql)).rows;

test('an edited migration is refused by name, but not one with other line endings', async () => {
  await apply(released.map(({ name, sql }) => ({ name, sql: sql.replaceAll('\n', '\r\n') })));

  await expect(apply(released.map(({ name, sql }) => ({ name, sql: `${sql}\nSELECT 1;` })))).rejects.toThrow(
    'The migration 0001_initial was edited',
  );
});

test('a migration that fails changes nothing', async () => {
  const broken = { name: '9000_broken', sql: 'CREATE TABLE half (id int); SELECT 1 / 0;' };

  await expect(apply([...released, broken])).rejects.toThrow(
    '9000_broken failed and changed nothing: division by zero',
  );

  expect(await select(`SELECT to_regclass('half') AS found`)).toEqual([{ found: null }]);
  expect(await select('SELECT FROM _prisma_migrations')).toHaveLength(released.length);
});

test('new migrations are applied once and in order, and then an older Weft is refused', async () => {
  const newer = [
    ...released,
    { name: '9001_create', sql: 'CREATE TABLE notes (id int);' },
    { name: '9002_fill', sql: 'INSERT INTO notes VALUES (1);' },
  ];

  await Promise.all([apply(newer), apply(newer)]);

  expect(await select('SELECT id FROM notes')).toEqual([{ id: 1 }]);
  await expect(apply(released)).rejects.toThrow('comes from a newer Weft: it has the migration 9001_create');
});
