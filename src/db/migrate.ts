import { createHash, randomUUID } from 'node:crypto';
import { readFile, readdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Pool, PoolClient } from 'pg';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';

export interface Migration {
  name: string;
  sql: string;
}

export interface AppliedMigration {
  name: string;
  checksum: string;
}

/** As far up from src/db as from dist/db. */
const MIGRATIONS = new URL('../../prisma/migrations/', import.meta.url);
/** "weft" in ASCII. */
export const SCHEMA_LOCK = 0x77656674;
/** Of the queue's tables. pg-boss migrates older ones, but would work on newer ones without a word. */
const { schema: QUEUE_VERSION } = (
  createRequire(import.meta.url)('pg-boss/package.json') as { pgboss: { schema: number } }
).pgboss;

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

/** Gives what the database has applied, unless this Weft could not work on it. It changes nothing. */
export async function requireKnown(connection: PoolClient, migrations: Migration[]): Promise<AppliedMigration[]> {
  const select = async <Row extends object>(columns: string, table: string, rest = '') => {
    const { rowCount: exists } = await connection.query('SELECT WHERE to_regclass($1) IS NOT NULL', [table]);
    return exists ? (await connection.query<Row>(`SELECT ${columns} FROM ${table} ${rest}`)).rows : [];
  };
  const applied = await select<AppliedMigration>(
    'migration_name AS name, checksum',
    '_prisma_migrations',
    'WHERE finished_at IS NOT NULL ORDER BY name',
  );
  matchMigrations(applied, migrations, 'The database');
  const [queue] = await select<{ version: number }>('version', 'pgboss.version');
  if (queue && queue.version > QUEUE_VERSION) {
    const versions = `its queue has version ${queue.version}, and this Weft knows ${QUEUE_VERSION}`;
    throw new Error(`The database comes from a newer Weft: ${versions}. Upgrade Weft.`);
  }
  return applied;
}

/** The migrations that a database or a backup has applied. `subject` names it if it has one that is not ours. */
export function matchMigrations(applied: AppliedMigration[], migrations: Migration[], subject: string): Migration[] {
  return applied.map(({ name, checksum }) => {
    const known = migrations.find((migration) => migration.name === name);
    if (!known) throw new Error(`${subject} comes from a newer Weft: it has the migration ${name}. Upgrade Weft.`);
    if (checksumOf(known) !== checksum) {
      throw new Error(`The migration ${name} was edited after this database applied it. Restore the file.`);
    }
    return known;
  });
}

async function applyNext(connection: PoolClient, migrations: Migration[], log: Logger): Promise<boolean> {
  await connection.query(CREATE_HISTORY);
  const applied = await requireKnown(connection, migrations);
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
