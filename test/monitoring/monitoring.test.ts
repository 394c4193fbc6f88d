import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { register } from 'prom-client';
import { expect, onTestFinished } from 'vitest';
import { createApp } from '../../src/app.js';
import { createLogger } from '../../src/base/log.js';
import { afterCommit } from '../../src/db/after-commit.js';
import { createTestDatabase } from '../support/database.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { createGate } from '../support/loopback.js';
import { startModelServer } from '../support/model-server.js';
import { createTenant } from '../support/tenant.js';
import { test } from '../support/weft.js';

const askFlow = chain(
  [
    {
      id: 'ask_okapi',
      type: 'llm',
      model: 'default',
      promptTemplate: '{{ topic }}',
      retry: { maxAttempts: 1 },
      outputMapping: { a: '$.text' },
    },
    { id: 'done', type: 'end', output: { answer: '$.a' } },
  ],
  { id: 'okapi', stateSchema: { topic: { type: 'string', required: true } } },
);
const refusal = { status: 400, body: 'No quokkas here' };

async function scrape(url: string) {
  const lines = (await (await fetch(`${url}/metrics`)).text()).matchAll(/^([a-z]\S+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, series, value]) => [series, Number(value)]));
}

async function registerModel(weft, ...scripts) {
  const model = await startModelServer(...scripts);
  onTestFinished(model.close);
  const secrets = { apiKey: 'sk-quokka-0123456789', inputUsdPerMillion: 100_000, outputUsdPerMillion: 200_000 };
  await weft.registerModel(model.model('default', secrets));
  return model;
}

test('metrics and logs follow runs from the queue to their end, and tell nothing of their data', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false });
  const answer = createGate();
  const model = await registerModel(weft, { text: ['A quokka', answer.opened] }, refusal);
  const workflow = await weft.publish(askFlow);
  const completed = await workflow.start({ topic: 'quokka' });
  const cancelled = await workflow.start({ topic: 'quokka' });

  const queued = await scrape(server.url);
  expect(queued).toMatchObject({ 'weft_queue_depth{queue="runs"}': 2, weft_database_up: 1 });
  expect(queued['weft_queue_age_seconds{queue="runs"}']).toBeGreaterThan(0);
  await cancelled.cancel();
  server.work();
  await model.untilRequest();
  expect(await scrape(server.url)).toMatchObject({ weft_runs_held: 1 });
  answer.open();
  await completed.output();
  const failed = await workflow.start({ topic: 'quokka' });
  const { code } = await failed.error();

  await expect
    .poll(() => scrape(server.url), { timeout: 20_000 })
    .toMatchObject({
      'weft_queue_depth{queue="runs"}': 0,
      'weft_queue_age_seconds{queue="runs"}': 0,
      weft_runs_held: 0,
      weft_run_takeovers_total: 0,
      'weft_runs_finished_total{status="completed"}': 1,
      'weft_runs_finished_total{status="failed"}': 1,
      'weft_runs_finished_total{status="cancelled"}': 1,
      'weft_step_duration_seconds_count{node_type="llm",status="completed"}': 1,
      'weft_step_duration_seconds_count{node_type="llm",status="failed"}': 1,
      'weft_model_calls_total{kind="chat",outcome="completed"}': 1,
      'weft_model_calls_total{kind="chat",outcome="failed"}': 1,
      'weft_model_tokens_total{direction="input"}': 10,
      'weft_model_tokens_total{direction="output"}': 5,
      weft_model_cost_usd_total: 2,
      process_resident_memory_bytes: expect.any(Number),
    });
  const text = await (await fetch(`${server.url}/metrics`)).text();
  expect(text).not.toMatch(new RegExp(`quokka|okapi|scripted|${weft.tenantId}|${workflow.id}`));
  expect(register.getMetricsAsArray()).toEqual([]);

  const linesOf = ({ id }) => server.logs.map((line) => JSON.parse(line)).filter(({ runId }) => runId === id);
  const started = { msg: 'A run started', tenantId: weft.tenantId };
  const ended = { msg: 'A run ended', tenantId: weft.tenantId };
  expect(linesOf(completed)).toMatchObject([started, { ...ended, status: 'COMPLETED' }]);
  expect(linesOf(failed)).toMatchObject([started, { ...ended, status: 'FAILED', errorCode: code }]);
  expect(linesOf(cancelled)).toMatchObject([{ ...ended, status: 'CANCELLED' }]);
  expect(server.logs.join()).not.toContain('quokka');
});

test('a takeover is logged and counted, and a resumption is not', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false });
  const run = await (await weft.publish(approvalFlow())).start();
  await server.inspect((tx) => tx.run.update({ where: { id: run.id }, data: { heldBy: 'a worker that is gone' } }));

  server.work();
  await run.untilWaiting();
  await run.approve();
  await run.output();

  expect(await scrape(server.url)).toMatchObject({ weft_run_takeovers_total: 1 });
  const takeovers = server.logs.map((line) => JSON.parse(line)).filter(({ msg }) => msg === 'A run was taken over');
  expect(takeovers).toMatchObject([{ tenantId: weft.tenantId, runId: run.id }]);
});

test('what is rolled back is not told', async ({ server, weft }) => {
  const told = [];
  const attempt = (name, work) =>
    server.services.db.withTenant(weft.tenantId, async (tx) => {
      afterCommit(tx, () => told.push(name));
      await work(tx);
    });

  await attempt('kept', () => {});
  await expect(attempt('undone', (tx) => tx.$queryRaw`SELECT 1 / 0`)).rejects.toThrow(/division by zero/);

  expect(told).toEqual(['kept']);
});

test("a request's fault is logged with its tenant, and without the error's data", async ({ server, weft }) => {
  const workflow = await weft.publish(echoFlow());
  const { engine } = server.services;
  const { startRunEagerly } = engine;
  onTestFinished(() => void (engine.startRunEagerly = startRunEagerly));
  engine.startRunEagerly = () => Promise.reject(Object.assign(new Error('Refused'), { detail: 'Failing row: quokka' }));

  await expect(workflow.start()).rejects.toMatchObject({ code: 'INTERNAL_SERVER_ERROR' });

  const line = server.logs.find((text) => text.includes('A request failed'));
  expect(JSON.parse(line)).toMatchObject({ tenantId: weft.tenantId, err: { message: 'Refused' } });
  expect(line).not.toContain('quokka');
});

test('probes answer while the database hangs, and recover with it', async ({ launch }) => {
  const { server } = await launch({ worker: false });
  const pool = server.services.db.queuePool;
  const taken = await Promise.all(Array.from({ length: pool.options.max }, () => pool.connect()));

  const [ready, metrics] = await Promise.all([fetch(`${server.url}/readyz`), scrape(server.url)]).finally(() =>
    taken.forEach((connection) => connection.release()),
  );

  expect([ready.status, metrics.weft_database_up]).toEqual([503, 0]);
  expect(Object.keys(metrics).join()).not.toContain('weft_queue');
  await expect.poll(async () => (await fetch(`${server.url}/readyz`)).status, { timeout: 20_000 }).toBe(200);
});

test('a stopping Weft is alive but not ready, and sends its last spans, which hold ids and no values', async () => {
  const exports = [];
  const exporting = createGate();
  const exported = createGate();
  let stopping = false;
  async function collect(request, response) {
    exports.push({ path: request.url, text: (await buffer(request)).toString('latin1') });
    if (stopping) exporting.open();
    if (stopping) await exported.opened;
    response.end();
  }
  const collector = createServer((request, response) => void collect(request, response));
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());
  const database = await createTestDatabase();
  onTestFinished(database.drop);
  const app = await createApp({
    database: database.location,
    secretKey: 'a secret key for tests, of enough length',
    operatorKey: 'operator',
    egressAllow: ['127.0.0.1'],
    log: createLogger('silent'),
    spansUrl: `http://127.0.0.1:${collector.address().port}/v1/traces`,
  });
  onTestFinished(() => app.close());
  const address = { host: '127.0.0.1', port: 0 };
  const probes = await app.listenForProbes(address);
  const weft = await createTenant({ url: await app.listen(address), operatorKey: 'operator' });
  app.work();

  const model = await registerModel(weft, refusal, () => new Promise(() => {}));
  const failed = await (await weft.publish(askFlow)).start({ topic: 'quokka' });
  const { code } = await failed.error();
  const resumed = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await resumed.approve({ comment: 'quokka' });
  await resumed.output();
  await weft.close();
  // This one is still held when the stop begins, so its span is left for the last export.
  await (await weft.publish({ ...askFlow, id: 'held' })).start({ topic: 'quokka' });
  await model.untilRequest(2);

  stopping = true;
  const closed = app.close();
  await exporting.opened;
  const statusOf = async (path) => (await fetch(`${probes}/${path}`)).status;
  expect(await Promise.all(['healthz', 'readyz', 'metrics'].map(statusOf))).toEqual([200, 503, 200]);
  exported.open();
  await closed;

  expect(new Set(exports.map(({ path }) => path))).toEqual(new Set(['/v1/traces']));
  // In protobuf a text is its own bytes, and a span begins with its trace's id, then has its name.
  const sent = exports.map(({ text }) => text).join('');
  const spansOf = ({ id }) => sent.split(Buffer.from(id.slice(-32), 'hex').toString('latin1')).slice(1);
  const namesOf = (run) => spansOf(run).map((span) => /hold|step (start|llm|human|end)/.exec(span)[0]);
  expect(namesOf(failed)).toEqual(['step start', 'step llm', 'hold']);
  expect(namesOf(resumed)).toEqual(['step start', 'hold', 'step human', 'step end', 'hold']);
  for (const part of [weft.tenantId, failed.id, 'ask_okapi', code]) expect(spansOf(failed)[1]).toContain(part);
  expect(sent).not.toContain('quokka');
});
