// Tries the main limits at their defaults against real processes. docs/limits.md has the method.
import { parseArgs } from 'node:util';
import { Client } from 'pg';
import { messageOf } from '../../src/base/errors.js';
import { settingOf } from '../../src/base/limits.js';
import { startPostgresServer } from '../../test/support/postgres-server.js';
import { documents } from './documents.js';
import { queue, requests } from './requests.js';
import { code, runs } from './runs.js';
import { startServer } from './server.js';
import { judge } from './trial.js';
import { values } from './values.js';
import { workflows } from './workflows.js';

const groups = { requests, workflows, values, documents, code, runs, queue };
const names = Object.keys(groups);
const { values: options } = parseArgs({
  options: { only: { type: 'string', multiple: true, default: names }, heap: { type: 'string', default: '1024' } },
});
const unknown = options.only.find((name) => !names.includes(name));
if (unknown !== undefined) throw new Error(`--only takes one of ${names.join(', ')}, and not "${unknown}".`);

const postgres = await startPostgresServer({ fsync: true });
// pg_ctl detaches the server, so it would outlive an interrupt.
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void postgres.stop().finally(() => process.exit(1)));
const admin = new Client(postgres.url).on('error', () => {});
let databases = 0;

/** On a new database, so that it does not take up a run that ended the server before it. */
async function deploy(group: string) {
  const pathname = `weft${++databases}`;
  await admin.query(`CREATE DATABASE ${pathname} OWNER weft`);
  const url = Object.assign(new URL(postgres.url), { pathname }).href;
  return startServer(url, Number(options.heap), group === 'queue' ? ['--no-worker'] : []);
}

function printRow(name: string, verdict: string, ...figures: string[]) {
  console.log(`| ${[name.padEnd(60), verdict.padEnd(32), ...figures.map((text) => text.padStart(7))].join(' | ')} |`);
}

async function tryGroup(group: string) {
  let server;
  for (const trial of groups[group]) {
    server ??= await deploy(group);
    try {
      const { wallMs, cpuMs, peakMb } = await judge(server, trial);
      const verdict = trial.refusedBy ? `\`${settingOf(trial.refusedBy).replace('WEFT_LIMIT_', '')}\`` : 'works';
      printRow(trial.name, verdict, (wallMs / 1000).toFixed(2), (cpuMs / 1000).toFixed(2), peakMb.toFixed(0));
    } catch (error) {
      printRow(trial.name, `WRONG: ${messageOf(error).replaceAll(/\s+/g, ' ').slice(0, 300)}`);
      process.exitCode = 1;
      server = await server.stop();
    }
  }
  await server?.stop();
}

try {
  await admin.connect();
  await admin.query('CREATE ROLE weft LOGIN');
  printRow('Trial', 'Works, or is refused by', 'Wall s', 'CPU s', 'Peak MB');
  printRow('---', '---', '--:', '--:', '--:');
  for (const group of options.only) await tryGroup(group);
} finally {
  await postgres.stop();
}
process.exit();
