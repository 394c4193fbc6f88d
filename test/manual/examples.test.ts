import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { end, exported, llm, start } from '../importers/dify/exports.js';
import { runModel, startCall } from '../support/calls.js';
import { tryConnection } from '../support/connections.js';
import { baseHandle } from '../support/knowledge.js';
import { blocksOf } from '../support/manual.js';
import { createScratch } from '../support/scratch.js';
import { test } from '../support/weft.js';

/** A page's GraphQL examples, with a stand-in's address in place of every server that they name. */
function operationsOf(name: string, url = '') {
  return blocksOf(`docs/${name}.md`, 'graphql').map((text) => text.replaceAll(/https:\/\/[^/"]+/g, url));
}

const workflowOf = (name: string) => parse(blocksOf(`docs/${name}.md`, 'yaml')[0]);

const type = (command: string, env: object, cwd?: string) =>
  promisify(execFile)('sh', ['-c', command], { cwd, env: { PATH: process.env.PATH, ...env } });

test('capabilities: a tool is registered and tried', async ({ weft, tools }) => {
  const [register, tryOut, ...untested] = operationsOf('capabilities', tools.url);
  tools.route('GET /orders/A-1', { total: 45 });

  const { toolRegister } = await weft.query(register);
  const { toolTry } = await weft.query(tryOut, { toolId: toolRegister.tool.id });

  expect(toolTry.trial).toEqual({ result: { total: 45 }, error: null });
  expect(tools.callsTo('GET /orders/A-1')[0].headers.authorization).toBe('Bearer shop-key-1');
  expect(untested).toEqual([]);
});

test('models: a model is registered, and gives a structured reply', async ({ stranger: weft, model }) => {
  const [register, ...untested] = operationsOf('models', new URL(model.baseUrl).origin);
  model.script('{"urgent": true}');

  await weft.query(register, { apiKey: 'provider-key-1' });
  const workflow = await weft.publish(workflowOf('models'));

  expect(await workflow.start({ ticket: 'The site is down' }).output()).toEqual({ urgent: true });
  expect(untested).toEqual([]);
});

test('connections: one is registered, and calls carry its header', async ({ weft, tools }) => {
  const [register, ...untested] = operationsOf('connections', tools.url);
  tools.route('GET /orders/A-1', { total: 45 });

  const { connectionRegister } = await weft.query(register);
  const trial = await tryConnection(weft, connectionRegister.connection.id, { path: '/orders/A-1' });

  expect(trial.result).toMatchObject({ body: { total: 45 } });
  expect(tools.callsTo('GET /orders/A-1')[0].headers.authorization).toBe('Bearer shop-key-1');
  expect(untested).toEqual([]);
});

test('knowledge: a base is created, filled and searched with a filter', async ({ weft }) => {
  const [create, add, search, ...untested] = operationsOf('knowledge');

  const { id } = (await weft.query(create)).knowledgeBaseCreate.knowledgeBase;
  await weft.query(add, { id });
  await baseHandle(weft, id).untilIndexed();

  expect((await weft.query(search, { id })).knowledgeSearch).toMatchObject([{ documentName: 'refunds' }]);
  expect(untested).toEqual([]);
});

test('code: it is turned on, and totals lines by team', async ({ weft }) => {
  const [turnOn, ...untested] = operationsOf('code');
  const lines = [1, 2, 3].map((amount) => ({ team: amount === 2 ? 'sales' : 'support', amount }));

  await weft.query(turnOn);
  const workflow = await weft.publish(workflowOf('code'));

  expect(await workflow.start({ lines }).output()).toEqual({ totals: { support: 4, sales: 2 } });
  expect(untested).toEqual([]);
});

test('agents: a remote one is registered, and answers with curl', async ({ weft, tools }) => {
  const [register, ...untested] = operationsOf('agents', tools.url);
  const [answer] = blocksOf('docs/agents.md', 'sh');
  tools.route('POST /requests', {});

  await weft.query(register);
  const run = await startCall(weft, { type: 'agent', agent: 'researcher', inputMapping: { company: 'Acme' } });
  const { body } = await tools.untilCall('POST /requests');
  await type(answer, { CALLBACK_URL: body.callbackUrl });

  expect(await run.output()).toEqual({ answer: { output: { summary: 'Makes anvils' } } });
  expect(untested).toEqual([]);
});

test('quotas: the operator sets them, and the tenant reads its usage', async ({ weft, model }) => {
  const [set, read, ...untested] = operationsOf('quotas');
  model.script('Hello');

  const { tenantQuotaSet } = await weft.operator.query(set, { tenantId: weft.tenantId });
  await runModel(weft);

  expect(tenantQuotaSet.tenant).toEqual({ concurrentRuns: 20, monthlyCostUsd: 100 });
  await expect
    .poll(async () => (await weft.query(read)).usage.nodes, { timeout: 60_000 })
    .toMatchObject([{ model: 'default', calls: 1 }]);
  expect(untested).toEqual([]);
});

test('retention: an admin sets both periods', async ({ weft }) => {
  const [set, ...untested] = operationsOf('retention');

  expect((await weft.query(set)).tenantSettingsUpdate.tenant).toEqual({ fullTraceDays: 30, summaryTraceDays: 365 });
  expect(untested).toEqual([]);
});

test('debugging: a refund is forked with another answer, and replayed on a draft', async ({ weft, model, tools }) => {
  const [fork, replay, ...untested] = operationsOf('debugging');
  const refund = readFileSync('examples/order-refund.json', 'utf8');
  model.script('high');
  tools.route('GET /orders/A-1', { total: 45 });
  tools.route('POST /refunds', { id: 'R-1' });
  await weft.registerTool(tools.tool('orderLookup', 'GET /orders/{orderId}'));
  await weft.registerTool(tools.tool('refundIssue', 'POST /refunds'));
  const workflow = await weft.publish(JSON.parse(refund));
  const run = await workflow.start({ orderId: 'A-1' }).untilWaiting();
  await run.reject();
  await run.untilFinished();

  const { runFork } = await weft.query(fork, { stepId: (await run.step('rate_risk')).id });
  await workflow.save(JSON.parse(refund.replace("== 'low'", "!= 'medium'")));
  const { workflowReplay } = await weft.query(replay, { workflowId: workflow.id });

  expect(runFork.run).toEqual({ status: 'COMPLETED', output: { outcome: 'refunded', refundId: 'R-1' } });
  expect(workflowReplay.replay.runs).toMatchObject([
    { run: { id: run.id }, verdict: 'OTHER_PATH', step: { nodeId: 'route' } },
  ]);
  expect(untested).toEqual([]);
});

test('dify: an export becomes a draft that names the model it lacks', async ({ weft }) => {
  const [importText, ...untested] = operationsOf('dify');
  const text = stringify(exported([start(), llm('ask', 'Hello'), end()]));

  const { workflowImport } = await weft.query(importText, { workspaceId: weft.workspaceId, text });

  expect(workflowImport.workflow.id).toMatch(/^wfl_/);
  expect(workflowImport.diagnostics).toContainEqual(expect.objectContaining({ code: 'CAPABILITY_UNKNOWN' }));
  expect(untested).toEqual([]);
});

test("tenants: the operator creates one, and its key is an admin's", async ({ weft }) => {
  const { tenantCreate } = await weft.operator.query(operationsOf('tenants')[0]);

  const { viewer } = await weft
    .withKey(tenantCreate.adminKey)
    .query('{ viewer { tenant { slug } tenantPermissions } }');

  expect(viewer).toEqual({ tenant: { slug: 'acme' }, tenantPermissions: expect.arrayContaining(['members.manage']) });
});

test('files: curl uploads one', async ({ server, weft }) => {
  const upload = blocksOf('docs/files.md', 'sh')[0].replace(/http:\/\/[^/]+/, server.url);

  const { stdout } = await type(upload, { KEY: weft.key }, createScratch({ 'report.pdf': '%PDF-1.7\n' }));

  expect(JSON.parse(stdout)).toMatchObject({ name: 'report.pdf', mediaType: 'application/pdf', size: 9 });
});
