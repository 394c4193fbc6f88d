import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'pg';
import { startPostgresServer } from '../../test/support/postgres-server.js';
import { startChild } from '../comparison/child.js';

const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';
const MB = 1_000_000;

const endings: (() => unknown)[] = [];

/** Has `cleanUp` call it, last in first out. */
export function atEnd(end: () => unknown): void {
  endings.push(end);
}

export async function cleanUp(): Promise<void> {
  while (endings.length > 0) await endings.pop()();
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;
export type Weft = Awaited<ReturnType<typeof serve>>;

/** A throwaway PostgreSQL with `fsync` on, which counts statements. Weft's role is an ordinary one. */
export async function startPostgres() {
  const postgres = await startPostgresServer({ fsync: true });
  atEnd(() => postgres.stop());
  const setUp = await connect(postgres.url);
  await setUp.query(`ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements`);
  await setUp.query(`ALTER SYSTEM SET max_wal_size = '4GB'`);
  await setUp.end();
  await postgres.restart();
  const admin = await connect(postgres.url);
  await admin.query('CREATE EXTENSION pg_stat_statements; CREATE ROLE weft LOGIN');

  return {
    /** One `weft serve` on a new database. `sql` is the superuser's, so it sees every row. */
    async deploy(name: string) {
      await admin.query(`CREATE DATABASE ${name} OWNER weft`);
      const urlAs = (username: string) => Object.assign(new URL(postgres.url), { username, pathname: name }).href;
      const weft = await serve({ DATABASE_URL: urlAs('weft') });

      /** What Weft has sent so far, and the pages that it took. The queue polls by the clock, and is left out. */
      async function totals(): Promise<{ statements: number; pages: number }> {
        const { rows } = await admin.query(
          `SELECT sum(calls)::float AS statements, sum(shared_blks_hit + shared_blks_read)::float AS pages
          FROM pg_stat_statements JOIN pg_database ON pg_database.oid = dbid
          WHERE datname = $1 AND userid <> 'postgres'::regrole AND query NOT LIKE '%pgboss%'`,
          [name],
        );
        return rows[0];
      }
      return { ...weft, sql: await connect(urlAs('postgres')), totals };
    },
  };
}

/** One `weft serve` on the embedded database. */
export async function deployEmbedded() {
  const directory = await mkdtemp(join(tmpdir(), 'weft-growth-'));
  atEnd(() => rm(directory, { recursive: true }));
  return serve({ WEFT_DATA_DIR: directory });
}

async function serve(database: Record<string, string>) {
  const child = startChild('dist/cli/main.js', {
    args: ['serve'],
    execArgv: ['--expose-gc', '--import', new URL('../capacity/memory-probe.mjs', import.meta.url).href],
    env: {
      ...database,
      WEFT_PORT: '0',
      WEFT_OPERATOR_KEY: OPERATOR_KEY,
      WEFT_SECRET_KEY: 'the secret key of the benchmark, long enough',
      WEFT_LIMIT_REQUESTS_PER_SECOND: '1000000',
      WEFT_LIMIT_SOCKETS: '10000',
      WEFT_EGRESS_ALLOW: '127.0.0.1',
    },
  });
  atEnd(() => child.kill('SIGKILL'));
  const [, url] = await child.printed(/^Weft is listening on (\S+)$/m);
  return {
    url,
    operatorKey: OPERATOR_KEY,
    /** In MB, after a full collection. `heap` includes buffers. */
    async memory() {
      const { heap, rss } = await child.ask({});
      return { heap: heap / MB, rss: rss / MB };
    },
  };
}

async function connect(url: string) {
  // The server is stopped under its connections.
  const client = new Client(url).on('error', () => {});
  await client.connect();
  return client;
}
