import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { findPostgres } from '../../support/postgres-server.js';

/** The whole database, the queue's tables too, as plain SQL that any user can load into any PostgreSQL from 15 on. */
export async function dumpDatabase(url: string): Promise<string> {
  const program = join((await findPostgres())!, 'pg_dump');
  const options = ['--rows-per-insert=500', '--no-owner', '--no-privileges', '--dbname', url];
  const sql = execFileSync(program, options, { encoding: 'utf8', maxBuffer: Infinity });
  // The first two are commands of psql, and the setting came with PostgreSQL 17.
  return sql.replaceAll(/^(\\restrict|\\unrestrict|SET transaction_timeout) .*\n/gm, '');
}
