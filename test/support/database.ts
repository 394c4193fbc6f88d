import { createHash, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from 'pg';
import { vi } from 'vitest';
import { createLogger } from '../../src/base/log.js';
import { lockDirectory } from '../../src/db/embedded/lock-directory.js';
import { readMigrations } from '../../src/db/migrate.js';
import { type DatabaseLocation, openDatabase } from '../../src/db/open.js';

interface TestDatabase<Location> {
  location: Location;
  /** What a child process needs to open it. */
  env: Record<string, string>;
  drop(this: void): Promise<void>;
}

const SNAPSHOTS = fileURLToPath(new URL('../../node_modules/.cache/weft-databases', import.meta.url));

/** A fresh, migrated database: on the server that WEFT_TEST_DATABASE_URL names, or else embedded. */
export function createTestDatabase(): Promise<TestDatabase<{ url: string } | { directory: string }>> {
  const server = process.env.WEFT_TEST_DATABASE_URL;
  return server ? createServerDatabase(server) : createEmbeddedDatabase();
}

export async function createEmbeddedDatabase(): Promise<TestDatabase<{ directory: string }>> {
  const { dependencies } = createRequire(import.meta.url)('../../package.json');
  const home = join(SNAPSHOTS, `${dependencies['@electric-sql/pglite']}-${await hashMigrations()}`);
  const snapshot = join(home, 'ready');
  if (!existsSync(snapshot)) {
    const unlock = await vi.waitFor(() => lockDirectory(home), { timeout: 110_000, interval: 200 });
    try {
      if (!existsSync(snapshot)) {
        await migrateAt({ directory: join(home, 'draft') });
        await rename(join(home, 'draft'), snapshot);
      }
    } finally {
      await unlock();
    }
  }
  const directory = await mkdtemp(join(tmpdir(), 'weft-test-'));
  await cp(snapshot, directory, { recursive: true });
  return {
    location: { directory },
    env: { WEFT_DATA_DIR: directory },
    drop: () => rm(directory, { recursive: true, force: true }),
  };
}

async function createServerDatabase(server: string): Promise<TestDatabase<{ url: string }>> {
  const template = `weft_template_${await hashMigrations()}`;
  const name = `weft_test_${randomBytes(8).toString('hex')}`;
  await withConnection(server, async (admin) => {
    await admin.query('SELECT pg_advisory_lock(hashtext($1))', [template]);
    const { rowCount } = await admin.query('SELECT FROM pg_database WHERE datname = $1', [template]);
    if (rowCount === 0) {
      await admin.query(`CREATE DATABASE ${name}`);
      await migrateAt({ url: urlOfDatabase(server, name) });
      await admin.query(`ALTER DATABASE ${name} RENAME TO ${template}`);
    }
    await admin.query('SELECT pg_advisory_unlock_all()');
    await admin.query(`CREATE DATABASE ${name} TEMPLATE ${template}`);
  });
  const url = urlOfDatabase(server, name);
  return {
    location: { url },
    env: { DATABASE_URL: url },
    async drop() {
      await withConnection(server, (admin) => admin.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`));
    },
  };
}

/** An empty database that belongs to a new user with these attributes. */
export async function createOwnedDatabase(attributes: string) {
  const server = process.env.WEFT_TEST_DATABASE_URL!;
  const name = `weft_owner_${randomBytes(8).toString('hex')}`;
  const administer = (...statements: string[]) =>
    withConnection(server, async (admin) => {
      for (const statement of statements) await admin.query(statement);
    });
  await administer(
    `CREATE ROLE ${name} LOGIN PASSWORD '${name}' ${attributes}`,
    `CREATE DATABASE ${name} OWNER ${name}`,
  );
  const url = Object.assign(new URL(server), { username: name, password: name, pathname: `/${name}` }).href;
  return {
    location: { url },
    env: { DATABASE_URL: url },
    drop: () => administer(`DROP DATABASE ${name} WITH (FORCE)`, `DROP ROLE ${name}`),
  };
}

/** A plain connection, outside Weft and its row-level security. */
export async function withConnection<T>(url: string, work: (connection: Client) => Promise<T>): Promise<T> {
  const connection = new Client(url);
  await connection.connect();
  try {
    return await work(connection);
  } finally {
    await connection.end();
  }
}

function urlOfDatabase(server: string, name: string): string {
  return Object.assign(new URL(server), { pathname: `/${name}` }).href;
}

async function migrateAt(location: DatabaseLocation): Promise<void> {
  const db = await openDatabase(location, { log: createLogger('silent') });
  await db.close();
}

async function hashMigrations(): Promise<string> {
  const migrations = JSON.stringify(await readMigrations());
  return createHash('sha256').update(migrations).digest('hex').slice(0, 16);
}
