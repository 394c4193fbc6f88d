import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Client } from 'pg';
import { startPostgresServer } from '../../test/support/postgres-server.js';
import { cleanEnv, root, watch } from '../../test/support/process.js';

export const CONNECTIONS = 10;
const PATIENCE_MS = 20 * 60_000;
const MB = 1_000_000;

export type Deployment = Awaited<ReturnType<typeof startDeployment>>;

/** A throwaway PostgreSQL, which itself refuses Weft any connection past the tenth, and real processes on it. */
export async function startDeployment() {
  const postgres = await startPostgresServer({ fsync: true });
  const urlAs = (username: string) => Object.assign(new URL(postgres.url), { username }).href;
  const admin = new Client(postgres.url);
  await admin.connect();
  await admin.query(`CREATE ROLE weft LOGIN CONNECTION LIMIT ${CONNECTIONS}; ALTER DATABASE postgres OWNER TO weft`);
  const kills: (() => Promise<unknown>)[] = [];

  async function start(...args: string[]) {
    const flags = ['--expose-gc', '--import', new URL('memory-probe.mjs', import.meta.url).href];
    const env = {
      ...cleanEnv(),
      DATABASE_URL: urlAs('weft'),
      WEFT_DATABASE_CONNECTIONS: String(CONNECTIONS),
      WEFT_PORT: '0',
      WEFT_LIMIT_REQUESTS_PER_SECOND: '1000000',
      WEFT_OPERATOR_KEY: deployment.operatorKey,
      WEFT_SECRET_KEY: 'the secret key of the benchmark, long enough',
      WEFT_EGRESS_ALLOW: '127.0.0.1',
    };
    const command = [...flags, `${root}dist/cli/main.js`, ...args];
    const child = spawn(process.execPath, command, { env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    const weft = watch(child);
    kills.push(() => weft.kill('SIGKILL'));
    const [, url] = await weft.printed(/^Weft is (?:listening on (\S+)|working)$/m);
    deployment.url = url ?? deployment.url;
    return {
      stop: () => weft.kill(),
      /** Lines at the level `warn` or above. A refused connection would be one. */
      complaints: () => weft.output.stderr.split('\n').filter((line) => /^\{"level":[456]0/.test(line)),
      /** In MB, after a full collection. `heap` includes buffers. */
      async memory() {
        child.send('measure');
        const [{ heap, rss, peakRss }] = await once(child, 'message');
        return { heap: heap / MB, rss: rss / MB, peakRss: peakRss / MB };
      },
    };
  }

  const count = async (from: string) => Number((await admin.query(`SELECT count(*) FROM ${from}`)).rows[0].count);
  const deployment = {
    url: '',
    operatorKey: 'the-operator-key-of-the-benchmark',
    start,
    /** Weft's connections that meet this condition on `pg_stat_activity`. */
    connections: (where = 'true') => count(`pg_stat_activity WHERE usename = 'weft' AND ${where}`),
    async untilRuns(where: string, wanted: number, meanwhile = async () => {}) {
      const deadline = Date.now() + PATIENCE_MS;
      while ((await count(`runs WHERE ${where}`)) < wanted) {
        if ((await count(`runs WHERE status = 'FAILED'`)) > 0) throw new Error('A run failed.');
        if (Date.now() > deadline) throw new Error(`There are still fewer than ${wanted} runs where ${where}.`);
        await meanwhile();
        await delay(250);
      }
    },
    async stop() {
      await Promise.all(kills.map((kill) => kill()));
      await admin.end();
      await postgres.stop();
    },
  };
  return deployment;
}

/** Does `work` for each number below `count`, eight at a time. */
export function times<T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> {
  return new PQueue({ concurrency: 8 }).addAll(Array.from({ length: count }, (_, index) => () => work(index)));
}
