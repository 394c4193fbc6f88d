import type { PGlite } from '@electric-sql/pglite';
import { Pool } from 'pg';
import { type Db, fromPglite } from 'pg-boss';
import type { Logger } from '../base/log.js';
import type { Database } from '../db/database.js';

/** How pg-boss reaches the database outside a tenant's transaction. */
export interface Connection extends Db {
  /** No other process can share an embedded database. */
  embedded: boolean;
  close(): Promise<void>;
}

export function connect({ driver }: Database, log: Logger): Connection {
  return 'url' in driver ? openPool(driver.url, log) : share(driver.pglite);
}

/** A pool of its own, so that a heartbeat never waits behind the runs that it keeps alive. */
function openPool(url: string, log: Logger): Connection {
  const pool = new Pool({
    connectionString: url,
    application_name: 'weft-queue',
    max: 4,
    lock_timeout: 2_000,
    connectionTimeoutMillis: 5_000,
    query_timeout: 30_000,
  });
  pool.on('error', (error) => log.warn({ reason: error.message }, 'The queue lost a database connection'));
  return { embedded: false, executeSql: (text, values) => pool.query(text, values), close: () => pool.end() };
}

/** PGlite holds a statement back until the transaction in progress ends, so none of ours lands inside another's. */
function share(pglite: PGlite): Connection {
  return {
    embedded: true,
    // A script that opens a transaction and fails must be rolled back before anyone else has a turn.
    executeSql: (text, values) =>
      text.trimStart().startsWith('BEGIN')
        ? pglite.transaction((tx) => fromPglite(tx).executeSql(text))
        : pglite.query(text, values),
    close: async () => {},
  };
}
