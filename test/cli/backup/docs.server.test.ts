import { spawn } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runTool } from '../../support/calls.js';
import { createOwnedDatabase } from '../../support/database.js';
import { approvalFlow } from '../../support/flows.js';
import { cleanEnv, root, runWeft, startWeft, watch } from '../../support/process.js';
import { createScratch } from '../../support/scratch.js';
import { createTenant } from '../../support/tenant.js';
import { startToolServer } from '../../support/tool-server.js';
import { forTest, refusal, succeeds } from './fixtures.js';

const page = readFileSync(join(root, 'docs/backup.md'), 'utf8');
const blocks = Array.from(page.matchAll(/^```sh\n([^]*?)\n```/gm), ([, code]) => code);

test("the page's commands take a Weft from its data directory to a server", { timeout: 900_000 }, async () => {
  const [backUp, restore, move, rotateGenerated, rotateGiven, recover, ...untried] = blocks;
  const cwd = createScratch();
  const keyIn = (name) => readFileSync(join(cwd, '.weft', name), 'utf8').trim();
  const weftCommand = `weft() { '${process.execPath}' '${root}dist/cli/main.js' "$@"; }`;
  const type = (block, env = {}) =>
    watch(
      spawn('sh', ['-ec', `${weftCommand}\n${block}`], { cwd, env: { ...cleanEnv(), WEFT_LOG_LEVEL: 'warn', ...env } }),
    ).exited;
  const target = { url: '', operatorKey: '' };
  async function serve(env = {}) {
    const server = await startWeft(['serve'], { cwd, env: { WEFT_EGRESS_ALLOW: '127.0.0.1', ...env } });
    onTestFinished(() => server.kill('SIGKILL'));
    Object.assign(target, { url: server.url, operatorKey: keyIn('operator.key') });
    return server;
  }

  const embedded = await serve();
  const [weft, tools] = [await createTenant(target), await startToolServer({ '/orders': [] })];
  onTestFinished(() => Promise.all([weft.close(), tools.close()]));
  await weft.registerTool(tools.tool('orders', 'GET /orders', { headers: { authorization: 'Bearer wombat' } }));
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await embedded.kill();

  await succeeds(type(backUp));
  expect(await succeeds(type(restore))).toContain('Restored 1 tenant and 1 run');

  const first = keyIn('secret.key');
  expect(await succeeds(type(rotateGenerated))).toContain('Encrypted 1 secret anew.');
  expect(keyIn('fallback.keys')).toBe(first);
  expect(keyIn('secret.key')).not.toBe(first);

  const { env: server } = await forTest(createOwnedDatabase(''));
  await succeeds(type(move, { SERVER: server.DATABASE_URL }));
  expect(await refusal(runWeft(['worker'], { cwd }))).toContain('The database in .weft has moved');
  rmSync(join(cwd, '.weft/moved'));
  await succeeds(runWeft(['migrate'], { cwd }));

  const NEW_KEY = 'the key on the server, of enough length';
  await succeeds(type(rotateGiven, { ...server, NEW_KEY, OLD_KEY: keyIn('secret.key') }));
  const settings = { ...server, WEFT_SECRET_KEY: NEW_KEY };
  expect(await refusal(type(recover, settings))).toContain('There is no tenant with the slug "demo"');
  const recovered = weft.withKey((await succeeds(type(recover.replace('demo', weft.slug), settings))).trim());

  await serve(settings);
  await recovered.run(run).approve();
  expect(await run.output()).toEqual({ answer: 'yes' });
  await runTool(weft, 'orders');
  expect(tools.calls.map((call) => call.headers.authorization)).toEqual(['Bearer wombat']);
  const { auditLog } = await weft.query(
    '{ auditLog(action: "apiKey.created", actorId: "operator") { nodes { details } } }',
  );
  expect(auditLog.nodes).toMatchObject([{ details: { name: 'Recovery key', role: 'admin' } }]);
  expect(untried).toEqual([]);
});
