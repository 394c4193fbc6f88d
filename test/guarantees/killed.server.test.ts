// One SIGKILL catches a run at each place that matters, and each test looks at what became of some of them.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fork, reusedIn } from '../features/debugging/forking.js';
import { approvalFlow, echoFlow } from '../support/flows.js';
import { startModelServer } from '../support/model-server.js';
import { startServer } from '../support/server.js';
import { createTenant } from '../support/tenant.js';
import { hang, startToolServer } from '../support/tool-server.js';
import { startFaultyWeft } from './faults.js';
import { addTool, call, countingUp, flowOf, forkOf, keysSentTo } from './shop.js';

const PLACES = ['before', 'during', 'after'];
const runs = {};
const closers = [];
let tools, model, slowModel, eventsSeen, takeoverMs;

beforeAll(async () => {
  const survivor = await startServer({ worker: false });
  tools = await startToolServer();
  model = await startModelServer({ calls: [['charge', {}]] }, 'Charged');
  slowModel = await startModelServer(hang, 'Thought');
  closers.push(
    () => Promise.all([tools.close(), model.close(), slowModel.close()]),
    () => survivor.close(),
  );
  const victim = await startFaultyWeft(survivor);
  closers.unshift(() => victim.kill('SIGKILL'));
  const target = { url: victim.url, operatorKey: survivor.operatorKey };
  const weft = await createTenant(target);
  closers.unshift(weft.close);
  const start = async (flow) => (await weft.publish(flow)).start();
  const inPlace = [];

  for (const method of ['GET', 'POST'] as const) {
    for (const place of PLACES) {
      const name = `${method}_${place}`;
      const hangsOnce = () => (tools.callsTo(`/${name}`).length === 1 ? hang() : { ok: true });
      await addTool(weft, tools, method, name, place === 'during' ? hangsOnce : undefined);
      const run = (runs[name] = await start(flowOf(call(name))));
      if (place === 'during') inPlace.push(tools.untilCall(`/${name}`));
      else inPlace.push(victim.pauseAt(`${place}Call`, { run }).reached);
    }
  }

  for (const name of ['first', 'charge']) await addTool(weft, tools, 'POST', name);
  await addTool(weft, tools, 'GET', 'second');
  const twoCalls = flowOf(call('first'), call('second'));
  const republished = await weft.publish(twoCalls);
  runs.twoCalls = await republished.start();
  inPlace.push(victim.pauseAt('beforeCall', { run: runs.twoCalls, nth: 2 }).reached);

  await weft.registerModel(model.model('default'));
  const agent = { id: 'agent', type: 'llm', model: 'default', promptTemplate: 'Charge', tools: ['charge'] };
  runs.rounds = await start(flowOf({ ...agent, outputMapping: { result: '$.output' } }));
  // The first part is the model's reply, and the second the tool's result.
  inPlace.push(victim.pauseAt('afterPart', { run: runs.rounds, nth: 2 }).reached);

  await weft.registerModel(slowModel.model('slow'));
  const think = { id: 'think', type: 'llm', model: 'slow', promptTemplate: 'Think', timeoutMs: 600_000 };
  runs.thinking = await start(flowOf({ ...think, outputMapping: { result: '$.output' } }));
  inPlace.push(slowModel.untilRequest());

  runs.finishing = await (await weft.publish(echoFlow())).start({ value: 'kept' });
  inPlace.push(victim.pauseAt('finishing', { run: runs.finishing }).reached);

  const approval = await weft.publish(approvalFlow({ answer: 'old' }));
  runs.waiting = await approval.start();
  const subscriber = runs.twoCalls.follow();

  victim.work();
  await Promise.all([...inPlace, runs.waiting.untilWaiting()]);
  eventsSeen = await subscriber.take(3);

  await addTool(weft, tools, 'POST', 'paid');
  await addTool(weft, tools, 'GET', 'chosen', () => (tools.callsTo('/chosen').length === 2 ? hang() : { ok: true }));
  const original = await (await weft.publish(forkOf(call('chosen'), call('paid')))).start().untilFinished();
  runs.fork = await fork(weft, original, 'chosen');
  await tools.untilCall('/chosen', 2);

  await approval.publish(approvalFlow({ answer: 'new' }));
  await republished.publish(echoFlow({ id: twoCalls.id }));
  runs.newer = await approval.start();
  await weft.mutate('workflowRollback', { workflowId: approval.id, version: '1.0.0' });
  runs.rolledBack = await approval.start();

  await victim.kill('SIGKILL');
  const killedAt = performance.now();
  target.url = survivor.url;
  survivor.work();
  await tools.untilCall('/GET_during', 2);
  takeoverMs = performance.now() - killedAt;
}, 120_000);

afterAll(async () => {
  for (const close of closers) await close();
});

test('a run that was accepted survives the death of any process', async () => {
  expect(await runs.finishing.output()).toEqual({ value: 'kept' });
  expect(await runs.twoCalls.output()).toEqual({ result: { ok: true } });
});

describe('a step whose result was recorded never runs again', () => {
  test('between two steps', async () => {
    await runs.twoCalls.untilFinished();

    expect(tools.callsTo('/first')).toHaveLength(1);
    expect(await runs.twoCalls.step('first')).toMatchObject({ status: 'COMPLETED', attempts: 1 });
  });

  test('in a fork that had yet to come to it', async () => {
    await runs.fork.output();

    expect(await reusedIn(runs.fork)).toEqual(['paid']);
    expect([tools.callsTo('/paid').length, tools.callsTo('/chosen').length]).toEqual([1, 3]);
  });

  test('between two tool rounds', async () => {
    expect(await runs.rounds.output()).toEqual({ result: 'Charged' });

    expect((await runs.rounds.step('agent')).attempts).toBe(2);
    expect(tools.callsTo('/charge')).toHaveLength(1);
    expect(model.requests).toHaveLength(2);
  });
});

describe('a call that was cut off is repeated under its key if it is idempotent, and otherwise never', () => {
  test.for(PLACES)('killed %s an idempotent call', async (place) => {
    const run = runs[`GET_${place}`];

    expect(await run.output()).toEqual({ result: { ok: true } });
    const key = `${run.id}-2`;
    expect(keysSentTo(tools, `GET_${place}`)).toEqual(place === 'before' ? [key] : [key, key]);
  });

  test('killed during a call to a model', async () => {
    expect(await runs.thinking.output()).toEqual({ result: 'Thought' });

    const [first, ...later] = slowModel.requests.map(({ headers }) => headers['idempotency-key']);
    expect(first).toContain(runs.thinking.id);
    expect(later).toEqual([first]);
  });

  test.for(PLACES)('killed %s a call that is not', async (place) => {
    const name = `POST_${place}`;

    expect(await runs[name].output()).toEqual({ branch: 'error' });
    expect((await runs[name].step(name)).error.code).toBe('OUTCOME_UNKNOWN');
    expect(tools.callsTo(`/${name}`)).toHaveLength(place === 'before' ? 0 : 1);
  });
});

test('a subscriber that resumes gets every later event once, in order', async () => {
  const all = [...eventsSeen, ...(await runs.twoCalls.events({ after: eventsSeen.at(-1).sequence }))];

  expect(all).toEqual(await runs.twoCalls.events());
  expect(all.map(({ sequence }) => sequence)).toEqual(countingUp(all.length));
  expect(all.at(-1).type).toBe('RUN_FINISHED');
});

test("a dead worker's runs go on within 15 seconds", () => {
  const slackForABusyMachine = 5000;

  expect(takeoverMs).toBeLessThan(15_000 + slackForABusyMachine);
});

test('a run finishes on the version it started on', async () => {
  await Promise.all([runs.newer.untilWaiting(), runs.rolledBack.untilWaiting()]);
  await Promise.all([runs.waiting.approve(), runs.newer.approve(), runs.rolledBack.approve()]);

  expect(await runs.waiting.output()).toEqual({ answer: 'old' });
  expect(await runs.newer.output()).toEqual({ answer: 'new' });
  expect(await runs.rolledBack.output()).toEqual({ answer: 'old' });
  expect(await runs.twoCalls.output()).toEqual({ result: { ok: true } });
});
