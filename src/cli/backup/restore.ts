import { type Logger, createLogger } from '../../base/log.js';
import { required } from '../../base/required.js';
import { createVectorTable, installPgvector } from '../../capabilities/knowledge/store/pgvector.js';
import { keyIdOf } from '../../capabilities/secrets/vault.js';
import { insertRows, requireEmpty, whileLoading } from '../../db/backup/load.js';
import type { Database } from '../../db/database.js';
import {
  type Migration,
  matchMigrations,
  migrate,
  readMigrations,
  requireKnown,
  withSchemaLock,
} from '../../db/migrate.js';
import { openDatabase } from '../../db/open.js';
import { startBoss } from '../../queue/boss.js';
import { insertJobs } from '../../queue/transfer.js';
import { heldSecretKeys } from '../keys.js';
import { failStart } from '../lifecycle.js';
import { type Settings, readSettings } from '../settings.js';
import { print } from '../terminal.js';
import { Contents } from './contents.js';
import { type Header, readBackup } from './file.js';

export interface RestoreOptions {
  keyLost?: boolean;
}

export function restore(file: string, options: RestoreOptions): Promise<void> {
  return restoreFrom(file, options).catch(failStart);
}

/** Builds the schema that the backup had, loads all its rows in one commit, and migrates on from there. */
async function restoreFrom(file: string, { keyLost }: RestoreOptions): Promise<void> {
  const settings = readSettings(process.env);
  const log = createLogger(settings.logLevel);
  const { header, contents } = await inspect(file);
  const migrations = await readMigrations();
  const itsMigrations = matchMigrations(header.migrations, migrations, file);
  if (!keyLost) requireKeys(file, header, settings);

  const db = await openDatabase(settings.database, { log, upgrade: (pool) => prepare(pool, itsMigrations, log) });
  try {
    await prepareVectors(db, header, contents);
    await load(file, db, log);
    await migrate(db.queuePool, migrations, log);
  } finally {
    await db.close();
  }
  print(process.stdout, `Restored ${contents.describe()} as of ${header.takenAt}`);
  print(
    process.stdout,
    'Start Weft on it with the same secret key, and not on the old database too: both would do the same work.',
  );
}

/** Reads the whole file, so that a damaged one is refused before any database is opened. */
async function inspect(file: string): Promise<{ header: Header; contents: Contents }> {
  const contents = new Contents();
  let header;
  for await (const entry of readBackup(file)) {
    if ('migrations' in entry) header = entry;
    else contents.count(entry);
  }
  return { header: required(header), contents };
}

function requireKeys(file: string, { secretKeyIds }: Header, settings: Settings): void {
  const held = heldSecretKeys(settings).map(keyIdOf);
  const missing = secretKeyIds.filter((id) => !held.includes(id));
  if (missing.length === 0) return;
  const remedy =
    missing.length < secretKeyIds.length
      ? 'Add the other key that the old Weft had to WEFT_FALLBACK_SECRET_KEYS'
      : "Set WEFT_SECRET_KEY to the old Weft's, which an embedded one keeps in secret.key in its data directory";
  throw new Error(
    `${file} has secrets that are encrypted under a key that is not set here. ${remedy}. ` +
      'If it is lost, add --key-lost, and register those secrets again.',
  );
}

async function prepare(pool: Database['queuePool'], itsMigrations: Migration[], log: Logger): Promise<void> {
  await withSchemaLock(pool, async (connection) => {
    const applied = await requireKnown(connection, await readMigrations());
    await requireEmpty(connection);
    if (applied.length > itsMigrations.length) {
      throw new Error('The database has been migrated further than the backup. Restore into a new one.');
    }
  });
  await migrate(pool, itsMigrations, log);
}

/** No migration makes the tables of vectors. A backup that holds no vector can do without pgvector. */
async function prepareVectors(db: Database, { extensions, tables }: Header, contents: Contents): Promise<void> {
  if (!extensions.includes('vector')) return;
  const vectorTables = tables.filter((name) => /^vectors_\d+$/.test(name));
  const lack = await installPgvector(db);
  if (!lack) {
    for (const name of vectorTables) await createVectorTable(db, Number(name.split('_')[1]));
  } else if (vectorTables.some((name) => contents.rowsOf(name) > 0)) {
    throw new Error(`The backup has knowledge bases with embeddings, so nothing was restored. ${lack}`);
  } else {
    print(process.stderr, `weft: A knowledge base with an embedding model will not work here. ${lack}`);
  }
}

async function load(file: string, db: Database, log: Logger): Promise<void> {
  const boss = await startBoss(db, log);
  try {
    await withSchemaLock(db.queuePool, (connection) =>
      whileLoading(connection, async () => {
        for await (const entry of readBackup(file)) {
          if ('rows' in entry) await insertRows(connection, entry);
          else if ('jobs' in entry) await insertJobs(boss, connection, entry);
        }
      }),
    );
  } finally {
    await boss.stop();
  }
}
