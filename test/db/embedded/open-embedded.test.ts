import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { maintain } from '../../../src/db/embedded/maintain.js';
import { openDatabase } from '../../../src/db/open.js';
import { createEmbeddedDatabase } from '../../support/database.js';
import { createTenant, log, useDatabase } from '../fixtures.js';

const HOLDER = fileURLToPath(new URL('hold-database.ts', import.meta.url));

test('a directory is refused while its process lives, and whole once that is killed', async ({ onTestFinished }) => {
  const { location, drop } = await createEmbeddedDatabase();
  onTestFinished(drop);
  const holder = spawn(process.execPath, ['--import=tsx', HOLDER, location.directory], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');

  holder.kill('SIGSTOP');
  await expect(openDatabase(location, { log })).rejects.toThrow(/^\S+ is in use by another Weft process\..*$/);
  holder.kill('SIGKILL');
  await once(holder, 'exit');

  const db = await openDatabase(location, { log });
  expect(await db.withTenant('kept', (tx) => tx.tenant.count())).toBe(1);
  await db.close();
});

test('a failing disk fails the commit and all that follows, until a restart', async ({ onTestFinished }) => {
  const { location, drop } = await createEmbeddedDatabase();
  onTestFinished(drop);
  const db = await openDatabase(location, { log });
  const earlier = await createTenant(db);
  const fsync = vi.spyOn(fs, 'fsyncSync').mockImplementation(() => {
    throw new Error('EIO');
  });

  await expect(createTenant(db)).rejects.toThrow('The embedded database has stopped (could not fsync');
  fsync.mockRestore();
  await expect(createTenant(db)).rejects.toThrow('Restart Weft');
  await db.close();

  const restarted = await openDatabase(location, { log });
  expect(await restarted.withTenant(earlier, (tx) => tx.tenant.count())).toBe(1);
  await restarted.close();
});

test('a database in memory works, and has pgvector', async () => {
  const db = await openDatabase({ memory: true }, { log });
  const id = await createTenant(db);
  await db.queuePool.query('CREATE EXTENSION vector');

  const rows = await db.withTenant(id, (tx) => tx.$queryRaw`SELECT '[0,0]'::vector <-> '[3,4]' AS far FROM tenants`);

  expect(rows).toEqual([{ far: 5 }]);
  await db.close();
});

describe('on disk', () => {
  let directory: string;
  const shared = useDatabase(async () => {
    const created = await createEmbeddedDatabase();
    directory = created.location.directory;
    return created;
  });

  test('a commit has synced the write-ahead log before it resolves', async ({ onTestFinished }) => {
    const fsync = vi.spyOn(fs, 'fsyncSync');
    onTestFinished(() => fsync.mockRestore());

    await createTenant(shared.db);

    const wal = join(directory, 'postgres', 'pg_wal');
    const segments = fs.readdirSync(wal).map((name) => fs.statSync(join(wal, name)).ino);
    expect(segments).toContain(fs.fstatSync(fsync.mock.lastCall![0]).ino);
  });

  test('a run of statements lets the event loop turn', async () => {
    let turned = false;
    await shared.db.withTenant('a', async (tx) => {
      setImmediate(() => (turned = true));
      await tx.tenant.count();
      expect(turned).toBe(true);
    });
  });

  test('maintenance reclaims dead rows and makes a checkpoint', async () => {
    const { queuePool: pool } = shared.db;
    const measure = async () =>
      (await pool.query(`SELECT pg_relation_size('litter')::int AS size, redo_lsn FROM pg_control_checkpoint()`))
        .rows[0];
    await pool.query('CREATE TABLE litter AS SELECT generate_series(1, 1000)');
    await pool.query('DELETE FROM litter');
    const before = await measure();

    await maintain(pool);

    const after = await measure();
    expect([before.size > 0, after.size]).toEqual([true, 0]);
    expect(after.redo_lsn).not.toBe(before.redo_lsn);
  });
});
