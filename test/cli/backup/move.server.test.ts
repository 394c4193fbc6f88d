import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { agentFlow, callBack } from '../../support/agents.js';
import { startCall } from '../../support/calls.js';
import { createEmbeddedDatabase, createOwnedDatabase, withConnection } from '../../support/database.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { fillTenant } from '../../support/full-tenant.js';
import { createBase } from '../../support/knowledge.js';
import { startModelServer } from '../../support/model-server.js';
import { createScratch } from '../../support/scratch.js';
import { startServer } from '../../support/server.js';
import { createTenant } from '../../support/tenant.js';
import { startToolServer } from '../../support/tool-server.js';
import { contentsOf, forTest, inside, newFile, refusal, succeeds, weftOn } from './fixtures.js';

/** Each command is a process, and each embedded database takes seconds to open. */
const LONG = { timeout: 900_000 };
const HOUR_MS = 3_600_000;
const charge = (id) => ({ id, type: 'tool', toolName: 'charge', inputMapping: { step: { $literal: id } } });
const done = { id: 'done', type: 'end', output: { finished: true } };

/** One client follows its tenant from server to server. */
async function startOn({ location }) {
  const target = {
    url: '',
    operatorKey: '',
    server: undefined,
    async start(database, options = {}) {
      target.server = await startServer({ database: database.location, ...options });
      onTestFinished(target.server.close);
      Object.assign(target, { url: target.server.url, operatorKey: target.server.operatorKey });
    },
  };
  await target.start({ location });
  const [weft, tools] = [await createTenant(target), await startToolServer()];
  onTestFinished(() => Promise.all([weft.close(), tools.close()]));
  return { target, weft, tools };
}

const jobsOf = (database) =>
  inside(database, (query) =>
    query(`SELECT id, name, data, state, priority, singleton_key, group_id, start_after::text, policy,
      heartbeat_seconds, retry_limit, expire_seconds FROM pgboss.job ORDER BY id`),
  );

test(
  'an embedded database moves to a server with no superuser, where its runs finish and repeat no call',
  LONG,
  async () => {
    const embedded = await forTest(createEmbeddedDatabase());
    const { target, weft, tools } = await startOn(embedded);
    const model = await startModelServer();
    onTestFinished(model.close);
    await weft.registerModel(model.model('default'));
    await weft.registerModel(model.model('embedder'));
    const { waiting, base: byWords } = await fillTenant({ weft, model, tools });
    const byMeaning = await createBase(weft, { name: 'meaning', embeddingModel: 'embedder' });
    await byMeaning.index({ cats: 'Cats purr.', dogs: 'Dogs bark.' });
    const hits = await byMeaning.search('Dogs');
    const bytes = randomBytes(3_000_000);
    const upload = await weft.upload('a\u2028b "c" \\N 語.bin', bytes);

    tools.route('POST /charge', {});
    await weft.registerTool(tools.tool('charge', 'POST /charge', { headers: { authorization: 'Bearer wombat' } }));
    const around = async (node) =>
      (
        await weft.publish(chain([charge(`${node.id}_1`), node, charge(`${node.id}_2`), done], { id: node.id }))
      ).start();
    await weft.publish({ ...approvalFlow(), id: 'inner' });
    const ask = { id: 'ask', type: 'human', title: 'Go on?', next: 'passed' };
    const body = {
      nodes: [
        { id: 'in', type: 'start', next: 'pass' },
        { ...charge('pass'), next: 'ask' },
        ask,
        { id: 'passed', type: 'end' },
      ],
    };
    const onTimer = await around({ id: 'timer', type: 'wait', durationMs: HOUR_MS });
    const onChild = await around({ id: 'child', type: 'subgraph', workflow: 'inner' });
    const inLoop = await around({ id: 'loop', type: 'loop', times: 2, body });
    const onCallback = await (await weft.publish(agentFlow())).start({ value: 1 });
    await Promise.all([onTimer, onCallback].map((run) => run.untilEvent('RUN_WAITING')));
    await Promise.all([onChild.untilWaiting(), inLoop.untilWaiting()]);
    await target.server.restart({ worker: false });
    target.url = target.server.url;
    const value = { text: 'x\u0000\ud800'.repeat(9000), number: 0.1 + 0.2 };
    const queued = await (await weft.publish(echoFlow())).start({ value });

    const file = newFile();
    expect(await refusal(weftOn(embedded, ['backup', file]))).toContain('is in use by another Weft process. Stop it');
    await target.server.close();
    const said = await succeeds(weftOn(embedded, ['backup', file]));

    const server = await forTest(createOwnedDatabase(''));
    expect(await refusal(weftOn(server, ['restore', file]))).toMatch(/nothing was restored.*CREATE EXTENSION vector/);
    const asSuperuser = Object.assign(new URL(process.env.WEFT_TEST_DATABASE_URL), {
      pathname: new URL(server.location.url).pathname,
    });
    await withConnection(asSuperuser.href, (admin) => admin.query('CREATE EXTENSION vector'));
    const [, counts] = /^Backed up (1 tenant and \d+ runs .*) to/.exec(said);
    expect(await succeeds(weftOn(server, ['restore', file]))).toContain(`Restored ${counts} as of`);

    const original = await contentsOf(embedded);
    expect(original.tables.vectors_64).toHaveLength(2);
    expect(await contentsOf(server)).toEqual(original);
    const jobs = await jobsOf(embedded);
    expect(jobs.map((job) => job.singleton_key)).toEqual(expect.arrayContaining([onTimer.id, queued.id]));
    expect(await jobsOf(server)).toEqual(jobs);

    // And back again, from an owner whom row-level security binds.
    const [second, back] = [newFile(), await forTest(createEmbeddedDatabase())];
    await succeeds(weftOn(server, ['backup', second]));
    await succeeds(weftOn(back, ['restore', second]));
    expect(await contentsOf(back)).toEqual(original);

    await target.start(server);
    expect(await queued.output()).toEqual({ value });
    for (const run of [waiting, onChild, inLoop]) await run.approve();
    await tools.untilCall('POST /charge', 6);
    await inLoop.untilWaiting();
    await inLoop.approve();
    expect(await callBack(await tools.untilCall('POST /helper'), { output: 7 }, target.url)).toBe(204);
    expect(await onTimer.status()).toBe('WAITING');
    target.server.advanceClock(HOUR_MS);
    await inside(server, (query) =>
      query('UPDATE pgboss.job SET start_after = now() WHERE singleton_key = $1', [onTimer.id]),
    );

    expect(await waiting.output()).toEqual({ answer: 'yes' });
    expect(await onCallback.output()).toEqual({ answer: 7 });
    for (const run of [onTimer, onChild, inLoop]) expect(await run.output()).toEqual({ finished: true });
    const charges = tools.callsTo('POST /charge');
    expect(
      charges
        .map((call) => call.body.step)
        .toSorted((a, b) => a.localeCompare(b))
        .join(' '),
    ).toBe('child_1 child_2 loop_1 loop_2 pass pass timer_1 timer_2');
    expect(new Set(charges.map((call) => call.headers.authorization))).toEqual(new Set(['Bearer wombat']));
    expect(tools.callsTo('POST /helper')).toHaveLength(1);
    expect(await byMeaning.search('Dogs')).toEqual(hits);
    expect(await byWords.find('parcels')).toEqual(['shipping']);
    const download = await weft.send(`/files/${upload.id}`);
    expect(Buffer.from(await download.arrayBuffer()).equals(bytes)).toBe(true);
  },
);

test('a backup of a server at work restores its held runs as after a crash', LONG, async () => {
  const server = await forTest(createOwnedDatabase(''));
  const { target, weft, tools } = await startOn(server);
  let answer;
  const answered = new Promise((resolve) => (answer = resolve));
  tools.route('/slow', () => answered);
  await weft.registerTool(tools.tool('read', 'GET /slow'));
  await weft.registerTool(tools.tool('write', 'POST /slow'));
  const reading = await startCall(weft, { type: 'tool', toolName: 'read', timeoutMs: 120_000 });
  const writing = await startCall(weft, { type: 'tool', toolName: 'write', timeoutMs: 120_000 });
  await tools.untilCall('/slow', 2);

  const [file, directory] = [newFile(), createScratch()];
  await succeeds(weftOn(server, ['backup', file]));
  answer('answered');
  await Promise.all([reading.output(), writing.output()]);
  await target.server.close();
  await succeeds(weftOn({ env: { WEFT_DATA_DIR: directory } }, ['restore', file]));
  await target.start({ location: { directory } });

  expect(await reading.output()).toMatchObject({ answer: { result: 'answered' } });
  expect(await writing.error()).toMatchObject({ code: 'OUTCOME_UNKNOWN' });
  expect(tools.callsTo('POST /slow')).toHaveLength(1);
});
