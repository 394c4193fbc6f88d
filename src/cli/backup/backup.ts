import type { PoolClient } from 'pg';
import { createLogger } from '../../base/log.js';
import { selectKeyIds } from '../../capabilities/rotation/sealed-columns.js';
import type { Table } from '../../db/backup/catalogue.js';
import { readTable, withSnapshot } from '../../db/backup/snapshot.js';
import { markMoved } from '../../db/embedded/data-directory.js';
import { readMigrations, requireKnown } from '../../db/migrate.js';
import { openBackend } from '../../db/open.js';
import { readJobs } from '../../queue/transfer.js';
import { failStart, requireExisting, untilStopSignal } from '../lifecycle.js';
import { readSettings } from '../settings.js';
import { print } from '../terminal.js';
import { Contents } from './contents.js';
import { requireUnused, writeBackup } from './file.js';

export interface BackupOptions {
  final?: boolean;
}

export function backup(file: string, options: BackupOptions): Promise<void> {
  return backUp(file, options).catch(failStart);
}

/** It migrates nothing, so that a newer Weft can back a database up before it upgrades it. */
async function backUp(file: string, { final }: BackupOptions): Promise<void> {
  const { database, logLevel } = readSettings(process.env);
  if (final && 'url' in database) {
    throw new Error('--final is for the embedded database. To leave a server, stop every process that uses it.');
  }
  requireUnused(file);
  requireExisting(database);

  const backend = await openBackend(database, createLogger(logLevel));
  try {
    const contents = await withSnapshot(backend.pool, (connection, tables) => write(file, connection, tables));
    // While the directory is still locked, so that no process can have worked on it since the snapshot.
    if (final && 'directory' in database) await markMoved(database.directory, file);
    print(process.stdout, `Backed up ${contents.describe()} to ${file}`);
    print(process.stdout, 'The secret key is not in it. Keep the key too, as a restore needs it.');
  } finally {
    await backend.close();
  }
}

async function write(file: string, connection: PoolClient, tables: Table[]): Promise<Contents> {
  const migrations = await requireKnown(connection, await readMigrations());
  if (migrations.length === 0) throw new Error('There is nothing to back up: Weft has never used this database.');
  const { rows: extensions } = await connection.query<{ name: string }>(
    `SELECT extname AS name FROM pg_extension WHERE extname = 'vector'`,
  );
  const header = {
    takenAt: new Date().toISOString(),
    migrations,
    tables: tables.map(({ name }) => name),
    extensions: extensions.map(({ name }) => name),
    secretKeyIds: await selectKeyIds(connection),
  };

  const contents = new Contents();
  async function* batches() {
    for (const source of [...tables.map((table) => readTable(connection, table)), readJobs(connection)]) {
      for await (const batch of source) yield contents.count(batch);
    }
  }
  // Only now is there a draft to clear away. Until here a signal just ends the process, even as it waits for a lock.
  const stopping = new AbortController();
  void untilStopSignal().then(() => stopping.abort());
  await writeBackup(file, header, batches(), stopping.signal).catch((error: NodeJS.ErrnoException) => {
    throw new Error(`${file} was not written: ${error.message}`, { cause: error });
  });
  return contents;
}
