import { spawn } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { SCHEMA_LOCK } from '../../../src/db/migrate.js';
import { createOwnedDatabase, createTestDatabase } from '../../support/database.js';
import { cleanEnv, ensureBuilt, root, watch } from '../../support/process.js';
import { createScratch } from '../../support/scratch.js';
import { startServer } from '../../support/server.js';
import { createTenant } from '../../support/tenant.js';
import {
  SECRET_KEY,
  contentsOf,
  fileOf,
  forTest,
  inside,
  linesOf,
  newFile,
  refusal,
  succeeds,
  weftOn,
} from './fixtures.js';

let source;

beforeAll(async () => {
  source = await createTestDatabase();
  const server = await startServer({ database: source.location });
  const weft = await createTenant(server);
  const http = { method: 'GET', url: 'https://shop.example/orders', headers: { authorization: 'Bearer wombat' } };
  await weft.registerTool({ name: 'orders', http });
  await server.close();
  return source.drop;
});

async function backUp(database = source) {
  const file = newFile();
  await succeeds(weftOn(database, ['backup', file]));
  return file;
}

test('a backup is private, holds no secret, and replaces no file', async () => {
  const file = await backUp();
  const bytes = readFileSync(file);

  expect(await refusal(weftOn(source, ['backup', file]))).toContain('exists already');
  expect(await refusal(weftOn(source, ['backup', join(dirname(file), 'no/folder')]))).toContain('was not written');

  expect(readFileSync(file)).toEqual(bytes);
  expect(readdirSync(dirname(file))).toEqual(['weft.backup']);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const text = gunzipSync(bytes).toString();
  const hex = (plain) => Buffer.from(plain).toString('hex');
  expect(text).toContain('orders');
  for (const secret of ['wombat', SECRET_KEY]) expect(text).not.toMatch(new RegExp(`${secret}|${hex(secret)}`));
});

test('there is nothing to back up where Weft has never run, and nothing is made there', async () => {
  const [file, directory] = [newFile(), join(createScratch(), 'typo')];
  const unused = await forTest(createOwnedDatabase(''));

  expect(await refusal(weftOn({ env: { WEFT_DATA_DIR: directory } }, ['backup', file]))).toContain('no database in');
  expect(await refusal(weftOn(unused, ['backup', file]))).toContain('never used this database');
  expect(await refusal(weftOn(source, ['backup', '--final', file]))).toContain('is for the embedded database');
  expect([file, directory].filter(existsSync)).toEqual([]);
});

test('a file that is damaged, foreign or newer is refused before a database is made', async () => {
  const file = await backUp();
  const bytes = readFileSync(file);
  const [header, ...rest] = linesOf(file);
  const { sha256 } = rest.pop();
  const holding = (content) => {
    const other = newFile();
    writeFileSync(other, content);
    return other;
  };
  const migrations = [...header.migrations, { name: '9001_later', checksum: '0' }];
  const cases = [
    [holding(bytes.subarray(0, -4)), 'is damaged or cut short'],
    [holding(bytes.map((byte, at) => (at === bytes.length - 100 ? ~byte : byte))), 'is damaged'],
    [holding(gzipSync(`${JSON.stringify(header)}\n`)), 'its end is missing'],
    [holding(Buffer.concat([bytes, bytes])), 'something follows its end'],
    [fileOf([header, ...rest.slice(1)], sha256), 'its checksum does not match'],
    [holding('{"nodes":[]}'), 'no backup of Weft'],
    [fileOf([{ format: 'other' }]), 'is no backup of Weft'],
    [`${file}.absent`, 'Cannot read'],
    [fileOf([{ ...header, version: 2 }]), 'comes from a newer Weft: it has format 2'],
    [fileOf([{ ...header, migrations }, ...rest]), 'comes from a newer Weft: it has the migration 9001_later'],
  ];
  const directory = join(createScratch(), 'new');

  for (const [given, message] of cases) {
    expect(await refusal(weftOn({ env: { WEFT_DATA_DIR: directory } }, ['restore', given]))).toContain(message);
  }
  expect(existsSync(directory)).toBe(false);
});

test('a restore needs the key and an empty database, and one that fails midway leaves it empty', async () => {
  const file = await backUp();
  const target = await forTest(createTestDatabase());
  const empty = await contentsOf(target);
  const otherKey = { WEFT_SECRET_KEY: 'another key, which is also long enough' };
  const lines = linesOf(file).slice(0, -1);

  expect(await refusal(weftOn(target, ['restore', file], otherKey))).toMatch(/Set WEFT_SECRET_KEY.*--key-lost/);
  expect(await refusal(weftOn(target, ['restore', fileOf([...lines, lines.at(-1)])]))).toContain('duplicate key');
  expect(await contentsOf(target)).toEqual(empty);

  await succeeds(weftOn(target, ['restore', '--key-lost', file], otherKey));
  expect(await refusal(weftOn(target, ['restore', file]))).toContain('The database is not empty');
  expect(await contentsOf(target)).toEqual(await contentsOf(source));
});

test('a backup that begins during a migration has the rows of a table that the migration rewrites', async () => {
  const file = await inside(source, async (query) => {
    await query(`BEGIN; SELECT pg_advisory_xact_lock(${SCHEMA_LOCK})`);
    await query('ALTER TABLE tenants ADD noise float8 DEFAULT random(); ALTER TABLE tenants DROP noise');
    const backingUp = backUp();
    const blocked = 'SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))';
    await expect.poll(() => query(blocked), { timeout: 60_000 }).toHaveLength(1);
    await query('COMMIT');
    return backingUp;
  });

  expect(linesOf(file).filter(({ table }) => table === 'tenants')).toMatchObject([{ rows: { length: 1 } }]);
});

/** A copy of the built package with one more migration, as a later release would be. */
async function laterWeft(sql) {
  await ensureBuilt();
  const home = createScratch({ 'prisma/migrations/9001_later/migration.sql': sql });
  for (const path of ['package.json', 'prisma/migrations'])
    cpSync(join(root, path), join(home, path), { recursive: true });
  cpSync(join(root, 'dist'), join(home, 'dist'), {
    recursive: true,
    filter: (path) => !/dist\/(console|explorer)/.test(path),
  });
  symlinkSync(join(root, 'node_modules'), join(home, 'node_modules'));
  return (database, args) => {
    const env = { ...cleanEnv(), WEFT_SECRET_KEY: SECRET_KEY, WEFT_LOG_LEVEL: 'warn', ...database.env };
    return watch(spawn(process.execPath, [join(home, 'dist/cli/main.js'), ...args], { env })).exited;
  };
}

test("a later Weft restores today's backup and migrates it, and backs up a table that it added", async () => {
  const later = await laterWeft(`
    ALTER TABLE tenants RENAME name TO title;
    CREATE TABLE notes (
      id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, tenant_id text, text text, parent int REFERENCES notes,
      at timestamptz DEFAULT '2030-01-01 00:00:00.123456+05:45', length int GENERATED ALWAYS AS (length(text)) STORED);
    CALL confine_to_tenant('notes');
    INSERT INTO notes (tenant_id, text) SELECT id, title FROM tenants, generate_series(1, 1200);
    UPDATE notes SET parent = 1201 - id`);
  const [upgraded, copy, migrated] = await Promise.all([1, 2, 3].map(() => forTest(createOwnedDatabase(''))));
  const [old, newer] = [await backUp(), newFile()];

  await succeeds(later(upgraded, ['restore', old]));
  await succeeds(later(upgraded, ['backup', newer]));
  await succeeds(later(copy, ['restore', newer]));

  expect(await contentsOf(copy)).toEqual(await contentsOf(upgraded));
  expect(
    await inside(copy, (query) => query(`INSERT INTO notes (text) SELECT title FROM tenants RETURNING id, length`)),
  ).toEqual([{ id: 1201, length: 'Test tenant'.length }]);
  await succeeds(later(migrated, ['migrate']));
  expect(await refusal(later(migrated, ['restore', old]))).toContain('migrated further than the backup');
});
