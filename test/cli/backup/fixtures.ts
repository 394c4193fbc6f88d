import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import { createLogger } from '../../../src/base/log.js';
import { openBackend } from '../../../src/db/open.js';
import { runWeft } from '../../support/process.js';
import { createScratch } from '../../support/scratch.js';

export const SECRET_KEY = 'a secret key for tests, of enough length';
const log = createLogger('silent');

export const newFile = () => join(createScratch(), 'weft.backup');

export async function forTest(creating) {
  const database = await creating;
  onTestFinished(database.drop);
  return database;
}

export const weftOn = (database, args, env = {}) =>
  runWeft(args, { env: { WEFT_SECRET_KEY: SECRET_KEY, WEFT_LOG_LEVEL: 'warn', ...database.env, ...env } });

export async function succeeds(running) {
  const { code, stdout, stderr } = await running;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

/** Gives the one line that it failed with. */
export async function refusal(running) {
  const { code, stdout, stderr } = await running;
  expect({ code, stdout, stderr }).toEqual({ code: 1, stdout: '', stderr: expect.stringMatching(/^weft: .*\n$/) });
  return stderr;
}

/** Works on a database as it is, with no migration and no row hidden. */
export async function inside({ location }, work) {
  const backend = await openBackend(location, log);
  try {
    const connection = await backend.pool.connect();
    await connection.query(`SET app.system = 'on'; SET TimeZone = 'UTC'`);
    return await work(async (text, values) => (await connection.query(text, values)).rows).finally(() =>
      connection.release(),
    );
  } finally {
    await backend.close();
  }
}

/** Every row of every table in the schema, found another way than a backup finds them, and the rules on those tables. */
export const contentsOf = (database) =>
  inside(database, async (query) => {
    const tables = {};
    const names = await query(
      `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'`,
    );
    for (const { tablename } of names) {
      const rows = await query(`SELECT md5(one::text) || left(one::text, 80) AS row FROM ${tablename} one`);
      tables[tablename] = rows.map(({ row }) => row).toSorted();
    }
    const rules = await query(`
      SELECT conname || pg_get_constraintdef(oid) AS rule FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace AND contype <> 'n'
      UNION ALL SELECT relname || relforcerowsecurity FROM pg_class WHERE relnamespace = 'public'::regnamespace
      UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal`);
    return { tables, rules: rules.map(({ rule }) => rule).toSorted() };
  });

export const linesOf = (file) =>
  gunzipSync(readFileSync(file))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A backup with these lines, and a true checksum unless one is given. */
export function fileOf(entries, sha256?) {
  const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
  const end = JSON.stringify({ sha256: sha256 ?? createHash('sha256').update(text).digest('hex') });
  const file = newFile();
  writeFileSync(file, gzipSync(`${text}${end}\n`));
  return file;
}
