import type { Pool } from 'pg';

/** Autovacuum's rules of thumb, so that a table at rest costs nothing. */
const TABLES_DUE = `
  SELECT relid::regclass::text AS name FROM pg_stat_all_tables
  WHERE schemaname <> 'pg_toast' AND (n_dead_tup > 50 + 0.2 * n_live_tup OR n_mod_since_analyze > 50 + 0.1 * n_live_tup)`;

/**
 * Does the work of a server's background processes, which PGlite lacks. Without it dead rows pile up, and the
 * write-ahead log grows for as long as the process lives, and with it the time to recover from a crash.
 */
export async function maintain(pool: Pool): Promise<void> {
  await pool.query('SELECT pg_stat_force_next_flush()');
  const { rows } = await pool.query<{ name: string }>(TABLES_DUE);
  for (const { name } of rows) await pool.query(`VACUUM (ANALYZE) ${name}`);
  await pool.query('CHECKPOINT');
}
