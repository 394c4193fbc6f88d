import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { Client } from 'pg';
import { startPostgresServer } from '../../test/support/postgres-server.js';

/** Linux counts a process's CPU time in hundredths of a second. */
const TICK_MS = 10;

export type Databases = Awaited<ReturnType<typeof startDatabases>>;

/** One throwaway PostgreSQL whose commits are durable, with a database and an ordinary role for each contender. */
export async function startDatabases() {
  const postgres = await startPostgresServer({ fsync: true });
  const admin = new Client(postgres.url);
  await admin.connect();
  const column = async (text: string, values = []) =>
    (await admin.query({ text, values, rowMode: 'array' })).rows.flat();
  const [version] = await column('SHOW server_version');
  const [postmaster] = await column(`SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)`);
  const urlOf = (name: string) => Object.assign(new URL(postgres.url), { username: name, pathname: name }).href;
  let stopped: Promise<void> | undefined;

  async function inSessionOf(name: string, work: (client: Client) => Promise<unknown>) {
    const client = new Client(urlOf(name));
    await client.connect();
    await work(client).finally(() => client.end());
  }

  return {
    version,
    async create(name: string) {
      await admin.query(`CREATE ROLE ${name} LOGIN`);
      await admin.query(`CREATE DATABASE ${name} OWNER ${name}`);
      return urlOf(name);
    },
    /** As a new session of that contender sees it, so a setting on its role or its database counts too. */
    assertDurable: (name: string) =>
      inSessionOf(name, async (client) => {
        for (const setting of ['fsync', 'synchronous_commit', 'full_page_writes']) {
          assert.deepEqual((await client.query(`SHOW ${setting}`)).rows, [{ [setting]: 'on' }]);
        }
      }),
    /** Does now what PostgreSQL would do later for this contender's turn, at the cost of whoever comes next. */
    async settle(name: string) {
      await inSessionOf(name, (client) => client.query('VACUUM'));
      await admin.query('CHECKPOINT');
    },
    /** Totals so far. The log and the CPU are the whole server's, and the size is that of one database. */
    async counters(name: string) {
      const [wal, size] = await column(`SELECT pg_current_wal_insert_lsn() - '0/0', pg_database_size($1)`, [name]);
      const pids = [postmaster, ...(await column('SELECT pid FROM pg_stat_activity'))];
      const times = await Promise.all(pids.map(cpuMsOf));
      const cpuMs = process.platform === 'linux' ? times.reduce((sum, ms) => sum + ms) : NaN;
      return { wal: Number(wal), size: Number(size), cpuMs };
    },
    stop: () => (stopped ??= admin.end().then(() => postgres.stop())),
  };
}

/** With that of its children that have ended, so a backend that is gone counts under the postmaster. */
async function cpuMsOf(pid: string) {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  const ticks = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 16);
  return ticks.reduce((sum, count) => sum + Number(count) * TICK_MS, 0);
}
