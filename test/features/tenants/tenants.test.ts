import { describe, expect, vi } from 'vitest';
import { embedWords } from '../../support/embeddings.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { createBase } from '../../support/knowledge.js';
import { abortingAt, rowsMentioning } from '../../support/leftovers.js';
import { createGate } from '../../support/loopback.js';
import { hang } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';

const test = testWith({ limits: { deletionMs: 100_000 } });

const SUSPENDED = { code: 'TENANT_SUSPENDED' };
const done = { id: 'done', type: 'end', output: { value: '$.value' } };
const stateSchema = { value: { type: 'any' } };

const operate = ({ operator, tenantId }, name, input = {}, selection = '') =>
  operator.mutate(name, { tenantId, ...input }, selection);
const read = async (client, id) =>
  (await client.query(`{ tenant(id: "${id}") { slug name status suspendedAt fullTraceDays } }`)).tenant;
const remove = async (weft) =>
  operate(weft, 'tenantDelete', { slug: (await read(weft.operator, weft.tenantId)).slug }, 'deletedId finished');

test('the operator renames and finds tenants, and an admin reads its own', async ({ weft, stranger }) => {
  const find = async (filter) =>
    (await weft.operator.query(`{ tenants(${filter}) { nodes { id } } }`)).tenants.nodes.map(({ id }) => id);
  await operate(weft, 'tenantRename', { name: 'Acme 100% Wool' });
  await operate(stranger, 'tenantRename', { name: 'Acme 1000' });
  await operate(stranger, 'tenantSuspend');

  expect(await read(weft, weft.tenantId)).toMatchObject({ name: 'Acme 100% Wool', status: 'ACTIVE', fullTraceDays: 7 });
  expect(await read(stranger, stranger.tenantId)).toMatchObject({
    status: 'SUSPENDED',
    suspendedAt: expect.any(String),
  });
  expect(await find('search: "acme"')).toEqual([stranger.tenantId, weft.tenantId]);
  expect(await find('search: "100%"')).toEqual([weft.tenantId]);
  expect(await find('search: "acme", status: SUSPENDED')).toEqual([stranger.tenantId]);
  await expect(operate(weft, 'tenantRename', { name: ' ' })).rejects.toMatchObject({ code: 'INPUT_INVALID' });
});

describe('a suspended tenant', () => {
  test('begins no new work until it is resumed', async ({ weft, stranger, tools }) => {
    const workflow = await weft.publish(echoFlow());
    const tool = await weft.registerTool(tools.tool('ping', 'GET /ping'));
    const base = await createBase(weft);
    await base.index({ a: 'an apple' });
    await operate(weft, 'tenantSuspend');

    await expect(workflow.start()).rejects.toMatchObject(SUSPENDED);
    await expect(workflow.start({}, { draft: true })).rejects.toMatchObject(SUSPENDED);
    await expect(weft.mutate('chatSend', { workflowId: workflow.id, message: 'Hi' })).rejects.toMatchObject(SUSPENDED);
    await expect(weft.mutate('toolTry', { toolId: tool.id })).rejects.toMatchObject(SUSPENDED);
    await expect(weft.upload('a.txt', 'Text')).rejects.toMatchObject(SUSPENDED);
    await expect(base.add({ b: 'a pear' })).rejects.toMatchObject(SUSPENDED);
    await expect(base.update({ chunkSize: 500 })).rejects.toMatchObject(SUSPENDED);
    expect(tools.calls).toEqual([]);
    expect(await base.find('apple')).toEqual(['a']);
    expect(await (await stranger.publish(echoFlow())).start({ value: 1 }).output()).toEqual({ value: 1 });

    await operate(weft, 'tenantResume');
    expect(await workflow.start({ value: 2 }).output()).toEqual({ value: 2 });
  });

  test('finishes what it had accepted, and can decide, cancel and revoke', async ({ weft }) => {
    await weft.publish(echoFlow());
    const call = { id: 'call', type: 'subgraph', workflow: 'echo', inputMapping: { value: '$.value' } };
    const workflow = await weft.publish(chain([{ id: 'review', type: 'human' }, call, done], { stateSchema }));
    const [approved, cancelled] = [await workflow.start({ value: 1 }).untilWaiting(), await workflow.start()];
    const viewer = await weft.as('viewer');
    await operate(weft, 'tenantSuspend');

    await approved.approve();

    expect(await approved.output()).toEqual({ value: 1 });
    expect(await cancelled.cancel()).toEqual({ status: 'CANCELLED' });
    await weft.mutate('apiKeyRevoke', { apiKeyId: viewer.keyId });
  });
});

describe('deleting a tenant', () => {
  /** Leaves rows in most tables, and nothing under way. */
  async function fill(server, weft, model) {
    model.script('Fine');
    await operate(weft, 'tenantQuotaSet', { modelCallsPerMinute: 1000 });
    await weft.member('viewer', { workspaceId: weft.workspaceId });
    await weft.upload('a.txt', 'The same in both tenants');
    const base = await createBase(weft, { embeddingModel: 'default' });
    await base.index({ a: 'an apple' });
    const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hello' };
    const workflow = await weft.publish(chain([ask, done], { stateSchema }));
    await workflow.start({ value: 'large '.repeat(5000) }).output();
    const waiting = await (await weft.publish(approvalFlow({ timeoutMs: 3_600_000 }))).start().untilWaiting();
    const workflowId = workflow.id;
    await weft.mutate('scheduleCreate', { workflowId, name: 'Yearly', cron: '0 0 1 1 *', timeZone: 'UTC' });
    await weft.run((await weft.mutate('chatSend', { workflowId, message: 'Hi' }, 'run { id }')).run).untilFinished();
    const where = { tenantId: weft.tenantId };
    const booked = () => server.inspect((tx) => tx.dailyUsage.aggregate({ where, _sum: { calls: true } }));
    await vi.waitUntil(async () => (await booked())._sum.calls >= 3, 10_000);
    // Only the waiting run's alarm is left.
    await vi.waitUntil(async () => (await rowsMentioning(server, weft.tenantId))['pgboss.job_common'] === 1, 10_000);
    return { base, waiting };
  }

  test('needs its slug', async ({ weft }) => {
    await expect(operate(weft, 'tenantDelete', { slug: 'other' })).rejects.toMatchObject({ path: 'slug' });
    expect(await read(weft, weft.tenantId)).toMatchObject({ status: 'ACTIVE' });
  });

  test('stops its work and leaves nothing of it, and all of another', async ({
    server,
    weft,
    stranger,
    model,
    tools,
  }) => {
    await stranger.registerModel(model.model('default'));
    const theirs = await fill(server, stranger, model);
    const { base, waiting } = await fill(server, weft, model);
    const { slug } = await read(weft, weft.tenantId);

    tools.route('/slow', hang);
    await weft.registerTool(tools.tool('slow', 'POST /slow'));
    const slow = await weft.publish(
      chain([{ id: 'call', type: 'tool', toolName: 'slow' }, done], { id: 'slow', stateSchema }),
    );
    await slow.start();
    const call = await tools.untilCall('/slow');
    await operate(weft, 'tenantQuotaSet', { concurrentRuns: 1 });
    await slow.start();
    const embedding = createGate();
    let embeddingCall;
    model.embedWith(async (text, request) => {
      if (!text.includes('pear')) return embedWords(text);
      embeddingCall = request;
      embedding.open();
      return hang();
    });
    await base.add({ b: 'a pear' });
    await embedding.opened;
    const following = waiting
      .follow()
      .take()
      .catch((error) => error);
    await server.untilListeners(waiting.id, 1);
    const before = await rowsMentioning(server, stranger.tenantId);
    expect(Object.keys(await rowsMentioning(server, weft.tenantId))).toEqual(
      expect.arrayContaining([
        'blobs',
        'checkpoints',
        'file_contents',
        'members',
        'pgboss.job_common',
        expect.stringContaining('64'),
      ]),
    );

    expect(await remove(weft)).toEqual({ deletedId: weft.tenantId, finished: true });

    await Promise.all([call.aborted, embeddingCall.aborted]);
    expect(await following).toMatchObject({ code: 'UNAUTHENTICATED' });
    await expect(waiting.read()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    await vi.waitFor(
      async () => expect(await rowsMentioning(server, weft.tenantId)).toEqual({ audit_entries: 1 }),
      10_000,
    );
    expect(tools.callsTo('/slow')).toHaveLength(1);
    expect(
      await weft.operator.query(`{ auditLog(targetId: "${weft.tenantId}") { nodes { action details } } }`),
    ).toEqual({
      auditLog: { nodes: [{ action: 'tenant.deleted', details: { slug, name: 'Test tenant' } }] },
    });
    await weft.operator.mutate('tenantCreate', { slug, name: 'Successor' });

    expect(await rowsMentioning(server, stranger.tenantId)).toEqual(before);
    expect(await theirs.base.find('apple')).toEqual(['a']);
    await theirs.waiting.approve();
    expect(await theirs.waiting.output()).toEqual({ answer: 'yes' });
  });

  test('shuts everyone out at once, and goes on wherever it was cut short', async ({
    server,
    weft,
    model,
    onTestFinished,
  }) => {
    const { tenantId } = weft;
    await fill(server, weft, model);
    const member = await weft.member('admin');
    const hashes = Array.from({ length: 600 }, (_, index) => `${index}`);
    const data = hashes.map((hash) => ({ tenantId, hash, content: Buffer.from(hash) }));
    await server.inspect((tx) => tx.blob.createMany({ data }));
    await server.restart({ limits: { deletionMs: 1 } });
    onTestFinished(() => server.restart());

    expect(await remove(weft)).toMatchObject({ finished: false });

    expect(await read(weft.operator, tenantId)).toMatchObject({ status: 'DELETING' });
    for (const client of [weft, member]) {
      await expect(client.query('{ workspaces { nodes { id } } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    }
    await expect(operate(weft, 'tenantResume')).rejects.toMatchObject({ code: 'NOT_FOUND' });

    let turns = 0;
    for (; await read(weft.operator, tenantId); turns++) await server.runChore('deletion', abortingAt(5 + 12 * turns));

    expect(turns).toBeGreaterThan(3);
    expect(await rowsMentioning(server, tenantId)).toEqual({ audit_entries: 1 });
    expect(server.logs.filter((line) => line.includes('A deletion failed'))).toEqual([]);
  });

  test('takes away a row that was written after it had gone', async ({ server, weft }) => {
    const { tenantId } = weft;
    await remove(weft);
    await server.services.db.withTenant(tenantId, (tx) =>
      tx.callBucket.create({ data: { tenantId, calls: 1, at: new Date(), granted: true } }),
    );

    await server.runChore('deletion');

    expect(await rowsMentioning(server, tenantId)).toEqual({ audit_entries: 1 });
  });
});
