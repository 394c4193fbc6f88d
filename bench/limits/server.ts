import { Client } from 'pg';
import { createTenant } from '../../test/support/tenant.js';
import { startChild } from '../comparison/child.js';

const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';
const COUNT_ROWS = `
  SELECT (SELECT count(*) FROM runs) AS runs, (SELECT count(*) FROM workflows) AS workflows,
    (SELECT count(*) FROM programs) AS programs, (SELECT count(*) FROM files) AS files,
    (SELECT count(*) FROM blobs) AS blobs, (SELECT count(*) FROM audit_entries) AS audited`;

export type Server = Awaited<ReturnType<typeof startServer>>;

/** One `weft serve` with every limit at its default, and a new tenant on it. `sql` is the superuser's. */
export async function startServer(databaseUrl: string, heapMb: number, args: string[] = []) {
  const child = startChild('dist/cli/main.js', {
    args: ['serve', ...args],
    execArgv: [`--max-old-space-size=${heapMb}`, '--expose-gc', '--import', new URL('probe.mjs', import.meta.url).href],
    env: {
      DATABASE_URL: Object.assign(new URL(databaseUrl), { username: 'weft' }).href,
      WEFT_PORT: '0',
      WEFT_OPERATOR_KEY: OPERATOR_KEY,
      WEFT_SECRET_KEY: 'the secret key of the benchmark, long enough',
      WEFT_EGRESS_ALLOW: '127.0.0.1',
    },
  });
  const [, url] = await child.printed(/^Weft is listening on (\S+)$/m);
  const weft = await createTenant({ url, operatorKey: OPERATOR_KEY });
  const sql = new Client(databaseUrl);
  await sql.connect();

  return {
    ...weft,
    url,
    sql,
    child,
    countRows: async () => (await sql.query(COUNT_ROWS)).rows[0],
    async stop() {
      await child.kill('SIGKILL');
      await Promise.all([sql.end(), weft.close()]);
    },
  };
}
