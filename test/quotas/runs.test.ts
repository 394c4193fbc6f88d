import { expect } from 'vitest';
import { copyQueuedRun } from '../support/backlog.js';
import { echoFlow } from '../support/flows.js';
import { createGate } from '../support/loopback.js';
import { startModelServer } from '../support/model-server.js';
import { askFlow, holdReplies, parentFlow, setQuotas } from '../support/quotas.js';
import { createTenant } from '../support/tenant.js';
import { test } from '../support/weft.js';

const statuses = (runs) => Promise.all(runs.map((run) => run.status()));

test('a quota that is left out stays, null removes it, and the tenant sees what is set', async ({ weft }) => {
  const { workspaceId } = weft;
  await setQuotas(weft, { concurrentRuns: 3, modelCallsPerMinute: 60, monthlyTokens: 5e9 });
  await setQuotas(weft, { workspaceId, monthlyCostUsd: 2.5 });

  expect(await setQuotas(weft, { modelCallsPerMinute: null })).toEqual({
    concurrentRuns: 3,
    modelCallsPerMinute: null,
    monthlyTokens: 5e9,
    monthlyCostUsd: null,
    workspaceBudgets: [{ workspaceId, monthlyTokens: null, monthlyCostUsd: 2.5 }],
  });
  const query = '{ viewer { tenant { concurrentRuns workspaceBudgets { workspaceId } } } }';
  expect((await weft.query(query)).viewer.tenant).toEqual({ concurrentRuns: 3, workspaceBudgets: [{ workspaceId }] });
  const outsider = await weft.as('admin', { workspaceId: await weft.createWorkspace() });
  expect((await outsider.query(query)).viewer.tenant.workspaceBudgets).toEqual([]);
});

test('a quota that makes no sense is refused by name', async ({ weft, stranger }) => {
  for (const [quotas, code, path] of [
    [{ concurrentRuns: -1 }, 'INPUT_INVALID', 'concurrentRuns'],
    [{ modelCallsPerMinute: 0 }, 'INPUT_INVALID', 'modelCallsPerMinute'],
    [{ monthlyCostUsd: -0.01 }, 'INPUT_INVALID', 'monthlyCostUsd'],
    [{ workspaceId: weft.workspaceId, concurrentRuns: 1 }, 'INPUT_INVALID', 'concurrentRuns'],
    [{ workspaceId: stranger.workspaceId, monthlyTokens: 1 }, 'NOT_FOUND', 'workspaceId'],
    [{ tenantId: 'ten_\0' }, 'NOT_FOUND', 'tenantId'],
  ]) {
    await expect(setQuotas(weft, quotas)).rejects.toMatchObject({ code, path });
  }
});

test('runs over the quota stay queued until a slot frees or the quota is raised', async ({ weft, stranger, model }) => {
  const replies = holdReplies(model);
  await setQuotas(weft, { concurrentRuns: 2 });
  const [workflow, other] = [await weft.publish(askFlow()), await stranger.publish(echoFlow())];
  const runs = [];
  for (let count = 0; count < 5; count++) runs.push(await workflow.start());

  await model.untilRequest(2);
  await other.start().output();
  expect(await statuses(runs)).toEqual(['RUNNING', 'RUNNING', 'QUEUED', 'QUEUED', 'QUEUED']);

  replies.answerOne();
  await model.untilRequest(3);
  await other.start().output();
  expect(await statuses(runs.slice(2))).toEqual(['RUNNING', 'QUEUED', 'QUEUED']);

  await setQuotas(weft, { concurrentRuns: 4 });
  await model.untilRequest(5);
  replies.answerAll();
  await Promise.all(runs.map((run) => run.output()));
});

test('parents that wait for children finish under a quota of 1', async ({ weft, model }) => {
  model.script('ok');
  await setQuotas(weft, { concurrentRuns: 1 });
  await weft.publish(askFlow());
  const parent = await weft.publish(parentFlow());

  const outputs = await Promise.all([1, 2, 3].map(() => parent.start().output()));

  expect(outputs).toEqual([{ asked: true }, { asked: true }, { asked: true }]);
});

test('the limit of queued runs is exact, follows the queue, and spares children', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false, limits: { queuedRuns: 3 } });
  await weft.publish(echoFlow({ id: 'ask' }));
  const workflow = await weft.publish(parentFlow());

  const starts = await Promise.allSettled(Array.from({ length: 8 }, () => workflow.start()));
  const [first, ...runs] = starts.flatMap((start) => start.value ?? []);
  expect(runs).toHaveLength(2);
  expect(starts.find((start) => start.reason).reason).toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('limit of 3 queued runs'),
  });

  await first.cancel();
  runs.push(await workflow.start());
  await server.restart({ worker: true, limits: { queuedRuns: 1 } });
  await Promise.all(runs.map((run) => run.output()));
  const { _sum } = await server.inspect((tx) => tx.queuedTally.aggregate({ _sum: { runs: true } }));
  expect(_sum.runs).toBe(0);
});

test("a tenant's backlog does not hold up another's start", async ({ launch, onTestFinished }) => {
  const { server, weft } = await launch({ worker: false });
  const other = await createTenant(server);
  onTestFinished(() => other.close());
  const echo = await other.publish(echoFlow());
  const first = await (await weft.publish(echoFlow())).start();
  await copyQueuedRun(server.services.db, weft.tenantId, first.id, 5000);
  const countFinished = () => server.inspect((tx) => tx.run.count({ where: { status: 'COMPLETED' } }));
  server.work();
  await echo.start().output();

  const sentAt = Date.now();
  const run = await echo.start();
  await run.output();

  // The promise is one second. The slack is for a busy machine, and in order of arrival the wait would be far longer.
  const { startedAt } = await server.inspect((tx) => tx.run.findUnique({ where: { id: run.id } }));
  expect(startedAt - sentAt).toBeLessThan(5000);
  expect(await countFinished()).toBeLessThan(2500);
});

test("reading a tenant's quota for a fetch does not wait behind its transactions", async ({ server, weft }) => {
  const { db, quotas } = server.services;
  await setQuotas(weft, { concurrentRuns: 7 });
  const [first, rest] = [createGate(), createGate()];
  // Two of these give their connections back. The rest keep theirs until the quota has been read.
  const line = Array.from({ length: 30 }, (_, n) => db.withTenant(weft.tenantId, () => (n < 2 ? first : rest).opened));
  quotas.forgetSettings(weft.tenantId);

  const quota = quotas.concurrentRuns.of(weft.tenantId);
  first.open();

  expect(await Promise.race([quota, ...line.slice(2)]).finally(rest.open)).toBe(7);
  await Promise.all(line);
});

test('a tenant has 500 runs waiting on a model at once, and another can still run', async ({
  launch,
  onTestFinished,
}) => {
  const { server, weft } = await launch({ worker: false });
  const [other, model] = [await createTenant(server), await startModelServer()];
  onTestFinished(() => Promise.all([other.close(), model.close()]));
  holdReplies(model);
  await weft.registerModel(model.model('default'));
  const first = await (await weft.publish(askFlow('ask', { timeoutMs: 600_000 }))).start();
  await copyQueuedRun(server.services.db, weft.tenantId, first.id, 600);
  server.work();
  await model.untilRequest(500);

  expect(await (await other.publish(echoFlow())).start({ value: 1 }).output()).toEqual({ value: 1 });
  expect(model.requests).toHaveLength(500);
});
