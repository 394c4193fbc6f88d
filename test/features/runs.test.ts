import { expect, onTestFinished, vi } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { hang } from '../support/tool-server.js';
import { test } from '../support/weft.js';

const callFlow = () =>
  chain([
    { id: 'call', type: 'tool', toolName: 'slow', timeoutMs: 100_000, outputMapping: { got: '$.result' } },
    { id: 'done', type: 'end' },
  ]);

const runIdsOf = async (workflow) => (await workflow.read('runs { nodes { id } }')).runs.nodes.map(({ id }) => id);

async function startAndWait(weft, workflow, waitMs) {
  const selection = 'run { id status output pendingApprovals { nodeId } }';
  return (await weft.mutate('runStart', { workflowId: workflow.id, waitMs }, selection)).run;
}

test('requests under one idempotency key make one run, even at the same moment', async ({ server, weft }) => {
  const workflow = await weft.publish(echoFlow());

  const runs = await Promise.all([1, 2, 3, 4, 5].map(() => workflow.start({ value: 1 }, { idempotencyKey: 'k' })));

  const [{ id }] = runs;
  expect(runs.map((run) => run.id)).toEqual(Array(5).fill(id));
  expect(await runIdsOf(workflow)).toEqual([id]);
  expect(await server.inspect((tx) => tx.auditEntry.count({ where: { targetId: id } }))).toBe(1);
});

test('an idempotency key outlasts a publish, is refused for another input, and belongs to its caller', async ({
  weft,
}) => {
  const workflow = await weft.publish(echoFlow());
  const options = { idempotencyKey: 'k' };
  const first = await workflow.start({ value: 1 }, options);
  await workflow.publish();

  expect((await workflow.start({ value: 1 }, options)).id).toBe(first.id);
  await expect(workflow.start({ value: 2 }, options)).rejects.toMatchObject({ code: 'IDEMPOTENCY_CONFLICT' });
  const other = await (await weft.as('runner')).workflow(workflow).start({ value: 1 }, options);
  expect(other.id).not.toBe(first.id);
});

test('an idempotency key is refused for another version, and gives a runner its run of a former one', async ({
  weft,
}) => {
  const published = await weft.publish(echoFlow());
  const workflow = (await weft.as('runner')).workflow(published);
  const first = await workflow.start({}, { idempotencyKey: 'k', version: '1.0.0' });
  const version = await published.publish();

  expect((await workflow.start({}, { idempotencyKey: 'k', version: '1.0.0' })).id).toBe(first.id);
  await expect(workflow.start({}, { idempotencyKey: 'k', version })).rejects.toMatchObject({
    code: 'IDEMPOTENCY_CONFLICT',
  });
});

test('waitMs holds the answer until the run finishes or waits for a person', async ({ server, weft }) => {
  const finished = await startAndWait(weft, await weft.publish(echoFlow()), 600_000);
  const waiting = await startAndWait(weft, await weft.publish(approvalFlow()), 600_000);

  expect(finished).toMatchObject({ status: 'COMPLETED', output: { value: null } });
  expect(waiting).toMatchObject({ status: 'WAITING', pendingApprovals: [{ nodeId: 'review' }] });
  await server.untilListeners(waiting.id, 0);
});

test('waitMs sees that the run has ended, though all that it hears is the notice of a step', async ({
  server,
  weft,
}) => {
  const workflow = await weft.publish(echoFlow());
  await workflow.start({}, { idempotencyKey: 'k' }).output();
  const { db } = server.services;
  const listen = db.listen.bind(db);
  const late = vi.spyOn(db, 'listen').mockImplementation((topic, listener) => (listener(''), listen(topic, listener)));
  onTestFinished(() => late.mockRestore());

  const request = { workflowId: workflow.id, input: {}, idempotencyKey: 'k', waitMs: 600_000 };

  expect((await weft.mutate('runStart', request, 'run { status }')).run.status).toBe('COMPLETED');
});

test('waitMs answers with the unfinished run when the time is up', async ({ weft, tools }) => {
  tools.route('/slow', hang);
  await weft.registerTool(tools.tool('slow', 'GET /slow'));

  const run = await startAndWait(weft, await weft.publish(callFlow()), 50);

  expect(run.status).toMatch(/QUEUED|RUNNING/);
  await weft.run(run).cancel();
});

test('a caller that leaves stops the waiting, and the run completes', async ({ server, weft, tools }) => {
  let answer;
  tools.route('/slow', () => new Promise((resolve) => (answer = resolve)));
  await weft.registerTool(tools.tool('slow', 'GET /slow'));
  const workflow = await weft.publish(callFlow());
  const leave = new AbortController();
  const query = `mutation { runStart(input: { workflowId: "${workflow.id}", waitMs: 600000 }) { run { id } } }`;
  const request = weft.post(JSON.stringify({ query }), leave.signal);
  await tools.untilCall('/slow');
  const [id] = await runIdsOf(workflow);
  const held = server.listenersOf(id);

  leave.abort();
  await expect(request).rejects.toThrow('aborted');
  await server.untilListeners(id, held - 1);
  answer(7);

  expect(await weft.run({ id }).output()).toEqual({ got: 7 });
});

test('a server that stops answers those who wait, and their runs go on afterwards', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false });
  const answer = startAndWait(weft, await weft.publish(echoFlow()), 600_000);
  await server.untilListeners('run_', 1);

  await server.restart({ worker: true });

  expect(await answer).toMatchObject({ status: 'QUEUED' });
  expect(await weft.run(await answer).output()).toEqual({ value: null });
});

test('a draft runs with mocks in place of a missing tool, and the trace says so', async ({ weft }) => {
  const workflow = await weft.create(callFlow());
  await expect(workflow.start({}, { draft: true })).rejects.toThrow('CAPABILITY_UNKNOWN');

  const run = await workflow.start({}, { draft: true, mocks: { call: { result: 3 } } });

  expect(await run.output()).toEqual({ got: 3 });
  expect((await run.steps()).filter((step) => step.mocked).map((step) => step.nodeId)).toEqual(['call']);
});

test('cancelling closes approvals and can be repeated, but not on a completed run', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const completed = await (await weft.publish(echoFlow())).start().untilFinished();

  expect([await run.cancel(), await run.cancel()]).toEqual([{ status: 'CANCELLED' }, { status: 'CANCELLED' }]);
  expect(await run.approvals()).toEqual([]);
  await expect(completed.cancel()).rejects.toMatchObject({ code: 'RUN_FINISHED' });
});
