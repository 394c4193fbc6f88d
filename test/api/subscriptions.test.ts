import { expect } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { testWith } from '../support/weft.js';

// Small pages, so that a replay takes several.
const test = testWith({ limits: { pageSize: 3 } });

const counting = (events) => events.map((_, index) => index + 1);
const sequences = (events) => events.map(({ sequence }) => sequence);

async function watchWorkspace(server, caller, workspaceId) {
  const before = server.listenersOf(workspaceId);
  const changes = caller.subscribe(
    `subscription { workspaceRuns(workspaceId: "${workspaceId}") { id status output } }`,
  );
  await server.untilListeners(workspaceId, before + 1);
  return changes;
}

test('events are replayed, then followed, and complete with the run', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const subscription = run.follow();
  const replayed = await subscription.take(2);

  await run.approve();
  const events = [...replayed, ...(await subscription.take())];

  expect(sequences(events)).toEqual(counting(events));
  expect(events.map(({ type }) => type).filter((type) => type.startsWith('RUN_'))).toEqual([
    'RUN_STARTED',
    'RUN_WAITING',
    'RUN_RESUMED',
    'RUN_FINISHED',
  ]);
  expect(events.at(-1).type).toBe('RUN_FINISHED');
  expect(await run.events()).toEqual(events);
});

test('a subscriber that resumes after any event gets exactly the later ones', async ({ weft }) => {
  const run = await (await weft.publish(echoFlow())).start();
  const events = await run.events();

  for (let after = 0; after <= events.length + 1; after++) {
    expect(await run.events({ after })).toEqual(events.slice(after));
  }
  expect(await run.events({ after: 2 ** 31 - 1 })).toEqual([]);
});

test('a subscriber misses nothing across a restart of the server', async ({ server, weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const seen = await run.follow().take(3);

  await server.restart();
  await run.approve();
  const events = [...seen, ...(await run.events({ after: seen.at(-1).sequence }))];

  expect(sequences(events)).toEqual(counting(events));
  expect(events.at(-1).type).toBe('RUN_FINISHED');
});

test("an event's step is as it is now, not as it was earlier in the subscription", async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const steps = {};

  for await (const { type, nodeId, step } of run.follow({ selection: 'type nodeId step { status output }' })) {
    if (nodeId === 'review') steps[type] = step;
    if (type === 'RUN_WAITING') await run.approve();
  }

  expect(steps.STEP_WAITING).toEqual({ status: 'WAITING', output: null });
  expect(steps.STEP_FINISHED).toMatchObject({ status: 'COMPLETED', output: { approved: true } });
});

test("a model's tokens arrive before its reply is complete", async ({ weft, model }) => {
  let finish;
  model.script({ text: ['early\0', new Promise((resolve) => (finish = resolve)), 'late'] });
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hello' };
  const run = await (await weft.publish(chain([ask, { id: 'done', type: 'end' }]))).start();

  expect(await run.untilEvent('TOKEN')).toMatchObject({ nodeId: 'ask', attempt: 1, text: 'early\0' });
  finish();
  await run.untilFinished();
});

test.for(['return', 'disconnect'])('a subscriber that leaves by %s holds nothing', async (leave, { server, weft }) => {
  const caller = await weft.as('viewer');
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await server.untilListeners(run.id, 0);
  const subscriptions = [caller.run(run).follow(), await watchWorkspace(server, caller, weft.workspaceId)];
  await server.untilListeners(caller.keyId, 2);

  for (const subscription of subscriptions) await subscription[leave]();

  await server.untilListeners(caller.keyId, 0);
  expect([server.listenersOf(run.id), server.listenersOf(weft.workspaceId)]).toEqual([0, 0]);
});

test('revoking a key ends its subscriptions', async ({ server, weft }) => {
  const caller = await weft.as('viewer');
  const changes = await watchWorkspace(server, caller, weft.workspaceId);

  await weft.mutate('apiKeyRevoke', { apiKeyId: caller.keyId });

  await expect(changes.take()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await server.untilListeners(weft.workspaceId, 0);
});

test("a dashboard gets each change of status once, and only of its workspace's runs", async ({ server, weft }) => {
  const changes = await watchWorkspace(server, weft, weft.workspaceId);
  await (await weft.publish(echoFlow(), { workspaceId: await weft.createWorkspace() })).start().untilFinished();

  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await run.approve();
  const seen = [];
  while (seen.at(-1)?.status !== 'COMPLETED') seen.push(...(await changes.take(1)));

  expect(seen.map(({ status }) => status)).toEqual(['QUEUED', 'RUNNING', 'WAITING', 'QUEUED', 'RUNNING', 'COMPLETED']);
  expect(seen.map(({ id }) => id)).toEqual(seen.map(() => run.id));
  expect(seen.at(-1).output).toEqual({ answer: 'yes' });
});

test("a runner's dashboard shows its own runs alone", async ({ server, weft }) => {
  const runner = await weft.as('runner');
  const workflow = await weft.publish(echoFlow());
  const changes = await watchWorkspace(server, runner, weft.workspaceId);

  await workflow.start().untilFinished();
  const own = await runner.workflow(workflow).start();

  expect(await changes.take(1)).toMatchObject([{ id: own.id, status: 'QUEUED' }]);
});

test('a malformed subscription gets an error that says why', async ({ weft }) => {
  await expect(weft.subscribe('subscription {').take()).rejects.toThrow('Syntax Error');
  await expect(weft.subscribe('subscription { nothing }').take()).rejects.toThrow('nothing');
});
