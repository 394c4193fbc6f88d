import { createRequire } from 'node:module';
import { Client, Pool } from 'pg';
import { expect, test, vi } from 'vitest';
import { createTenant, useDatabase } from './fixtures.js';

// As npm installs Weft into an application that has an older `pg`: Prisma's adapter gets that one, and Weft its own.
vi.mock('pg', async (importOriginal) => {
  const require = (await import('node:module')).createRequire(import.meta.url);
  const path = require.resolve('pg');
  const original = await importOriginal();
  const cached = require.cache[path];
  delete require.cache[path];
  const { Pool: OtherPool } = require('pg');
  require.cache[path] = cached;
  return { ...original, Pool: OtherPool };
});

const shared = useDatabase();

test("Prisma works when its adapter has another copy of pg than Weft's", async () => {
  expect(Pool).not.toBe(createRequire(import.meta.url)('pg').Pool);

  // An adapter that took the pool for settings would connect by itself. This folder has no server's socket.
  vi.stubEnv('PGHOST', import.meta.dirname);
  expect(new Client().host).toBe(import.meta.dirname);

  const id = await createTenant(shared.db);

  expect(await shared.db.withTenant(id, (tx) => tx.tenant.findMany({ select: { id: true } }))).toEqual([{ id }]);
});
