import { createHash, randomUUID } from 'node:crypto';
import { readFile, readdir } from 'node:fs/promises';
import type { Pool, PoolClient } from 'pg';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';

interface Migration {
  name: string;
  sql: string;
}

/** As far up from src/db as from dist/db. */
const MIGRATIONS = new URL('../../prisma/migrations/', import.meta.url);
/** "weft" in ASCII. */
const SCHEMA_LOCK = 0x77656674;

/** Prisma's own table, so that its tools know what has been applied. */
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export async function readMigrations(): Promise<Migration[]> {
  const entries = await readdir(MIGRATIONS, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  return Promise.all(
    names.toSorted().map(async (name) => ({
      name,
      sql: await readFile(new URL(`${name}/migration.sql`, MIGRATIONS), 'utf8'),
    })),
  );
}

/** Applies what is missing. Each migration commits with its record, or not at all. */
export async function migrate(pool: Pool, migrations: Migration[], log: Logger): Promise<void> {
  while (await withSchemaLock(pool, (connection) => applyNext(connection, migrations, log)));
}

/** A transaction that no other process's change to the schema overlaps, however long it has to wait. */
export async function withSchemaLock<T>(pool: Pool, work: (connection: PoolClient) => Promise<T>): Promise<T> {
  const connection = await pool.connect();
  try {
    await connection.query(`
      BEGIN;
      SET LOCAL lock_timeout = 0;
      SET LOCAL app.system = 'on';
      SELECT pg_advisory_xact_lock(${SCHEMA_LOCK})`);
    const result = await work(connection);
    await connection.query('COMMIT');
    connection.release();
    return result;
  } catch (error) {
    // Discarding the connection rolls back.
    connection.release(true);
    throw error;
  }
}

async function applyNext(connection: PoolClient, migrations: Migration[], log: Logger): Promise<boolean> {
  await connection.query(CREATE_HISTORY);
  const { rows: applied } = await connection.query<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
  );
  for (const { name, checksum } of applied) {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) throw new Error(`The database comes from a newer Weft: it has the migration ${name}. Upgrade Weft.`);
    if (checksumOf(known) !== checksum) {
      throw new Error(`The migration ${name} was edited after this database applied it. Restore the file.`);
    }
  }

  const next = migrations.find((migration) => !applied.some(({ name }) => name === migration.name));
  if (!next) return false;
  await connection.query(next.sql).catch((cause: unknown) => {
    throw new Error(`The migration ${next.name} failed and changed nothing: ${messageOf(cause)}`, { cause });
  });
  await connection.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES ($1, $2, $3, clock_timestamp(), 1)`,
    [randomUUID(), checksumOf(next), next.name],
  );
  log.info({ migration: next.name }, 'applied a migration');
  return true;
}

/** Git may change line endings on checkout, which is no edit. */
function checksumOf({ sql }: Migration): string {
  return createHash('sha256').update(sql.replaceAll('\r\n', '\n')).digest('hex');
}
