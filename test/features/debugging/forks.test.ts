import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { callBack, registerAgent, remoteAgent } from '../../support/agents.js';
import { chain } from '../../support/flows.js';
import { STEP } from '../../support/run-handle.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { DAY, callsOf, child, childOf, end, flow, fork, loop, refusal, reusedIn, start } from './forking.js';

test('a fork pays only for the step and what follows it, and leaves the original alone', async ({
  weft,
  model,
  tools,
}) => {
  const { post, counts } = callsOf(tools);
  model.script('first', 'second');
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi', outputMapping: { said: '$.text' } };
  const workflow = await weft.publish(chain([ask, post('a'), post('b'), post('c'), end('said', 'a', 'b', 'c')]));
  const run = await workflow.start().untilFinished();
  const before = [await run.read(), await run.steps(STEP), await run.events()];

  const again = await fork(weft, run, 'b');

  expect(await again.output()).toEqual({ said: 'first', a: 1, b: 2, c: 2 });
  expect([model.requests.length, ...counts('a', 'b', 'c')]).toEqual([1, 1, 2, 2]);
  expect(await reusedIn(again)).toEqual(['ask', 'a']);
  expect((await again.step('ask')).usage).toBeNull();
  expect(before[0].usage.outputTokens).toBeGreaterThan(0);
  expect(
    await again.read('forkedFrom { id } forkedStep { nodeId } usage { outputTokens } version { version }'),
  ).toEqual({
    forkedFrom: { id: run.id },
    forkedStep: { nodeId: 'b' },
    usage: { outputTokens: 0 },
    version: before[0].version,
  });
  expect([await run.read(), await run.steps(STEP), await run.events()]).toEqual(before);
});

test('an edited output chooses the branch, and stays in a fork of the fork', async ({ weft, tools }) => {
  const { post, counts } = callsOf(tools);
  const choose = { id: 'choose', type: 'condition', branches: [{ when: '$.a > 5', next: 'high' }], defaultNext: 'low' };
  const nodes = [post('a'), choose, post('high', {}, { next: 'done' }), post('low'), end('a', 'high', 'low')];
  const run = await (await weft.publish(chain(nodes))).start().untilFinished();

  const edited = await fork(weft, run, 'a', { output: { body: { nth: 9 } } });
  expect(await edited.output()).toEqual({ a: 9, high: 1, low: null });
  expect(await edited.step('a')).toMatchObject({ mocked: true, output: { body: { nth: 9 } } });

  expect(await (await fork(weft, edited, 'high')).output()).toEqual({ a: 9, high: 2, low: null });
  expect(counts('a', 'low')).toEqual([1, 1]);
  await refusal(fork(weft, run, 'high'), 'INPUT_INVALID');
  await refusal(fork(weft, run, 'a', { output: { nonsense: 1 } }), 'INPUT_INVALID');
  await refusal(fork(weft, run, 'choose', { output: {} }), 'INPUT_INVALID');
  for (const stepId of ['stp_1', '\0', `${(await run.step('a')).id}99999999999`]) {
    await refusal(weft.mutate('runFork', { stepId }), 'NOT_FOUND');
  }
});

test('a refund goes on from an edited rating, and from its payment once the tool is mended', async ({
  weft,
  model,
  tools,
}) => {
  model.script('high');
  tools.route('/orders/:id', { total: 45 });
  tools.route('/old', reply(404));
  tools.route('/refunds', { id: 'R-1' });
  await weft.registerTool(tools.tool('orderLookup', 'GET /orders/{orderId}'));
  const { id: toolId } = await weft.registerTool(tools.tool('refundIssue', 'POST /old'));
  const ir = JSON.parse(readFileSync(new URL('../../../examples/order-refund.json', import.meta.url), 'utf8'));
  const run = await (await weft.publish(ir)).start({ orderId: 'A-1' }).untilWaiting();
  await run.approve();
  expect(await run.error()).toMatchObject({ nodeId: 'pay' });
  await weft.mutate('toolUpdate', { toolId, http: tools.tool('refundIssue', 'POST /refunds').http });

  const resumed = await fork(weft, run, 'pay');
  expect(await resumed.output()).toEqual({ outcome: 'refunded', refundId: 'R-1' });
  expect(await reusedIn(resumed)).toEqual(['load_order', 'rate_risk', 'review']);

  const medium = await (await fork(weft, run, 'rate_risk', { output: { output: 'medium' } })).untilWaiting();
  expect(await medium.approvals()).toMatchObject([{ context: { risk: 'medium' } }]);

  const { output: shown } = await run.step('rate_risk');
  const low = await fork(weft, run, 'rate_risk', { output: { ...shown, output: 'low' } });
  expect(await low.output()).toEqual({ outcome: 'refunded', refundId: 'R-1' });
  expect(await low.read('usage { outputTokens }')).toEqual({ usage: { outputTokens: 0 } });
  expect([model.requests.length, tools.callsTo('/orders/:id').length]).toEqual([1, 1]);
});

test('a failed run is resumed, on its version or on a mended draft', async ({ weft, tools }) => {
  const { post, counts } = callsOf(tools);
  const nodes = [post('charge'), post('ship'), post('mended'), end('charge', 'ship')];
  const workflow = await weft.publish(chain(nodes.toSpliced(2, 1)));
  tools.route('/ship', reply(500));
  const run = await workflow.start().untilFinished();

  await workflow.save(chain(nodes.with(1, { ...nodes[1], url: nodes[2].url }).toSpliced(2, 1)));
  const tried = await fork(weft, run, 'ship', { draft: true, waitMs: 60_000 });
  expect(await tried.read('output version { version }')).toEqual({ output: { charge: 1, ship: 1 }, version: null });

  tools.route('/ship', { nth: 'sent' });
  expect(await (await fork(weft, run, 'ship')).output()).toEqual({ charge: 1, ship: 'sent' });
  expect(counts('charge')).toEqual([1]);
  await workflow.save(chain([nodes[0], end('charge')]));
  await refusal(fork(weft, run, 'ship', { draft: true }), 'INPUT_INVALID');
});

describe('what is not downstream is reused', () => {
  test('in a parallel branch, even if it ended later', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const nodes = [post('a', {}, { next: 'c' }), post('b1', {}, { next: 'b2' }), post('b2', {}, { next: 'c' })];
    const workflow = await weft.publish(
      flow([start(['a', 'b1']), ...nodes, post('c', {}, { next: 'done' }), end('a', 'b2', 'c')]),
    );
    const again = await fork(weft, await workflow.start().untilFinished(), 'a');

    expect(await again.output()).toEqual({ a: 2, b2: 1, c: 2 });
    expect(await reusedIn(again)).toEqual(['b1', 'b2']);
  });

  test('in the earlier rounds of a cycle', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const count = { id: 'count', type: 'assign', set: { n: { $expr: '$.n + 1' } } };
    const more = { id: 'more', type: 'condition', branches: [{ when: '$.n < 3', next: 'a' }], defaultNext: 'done' };
    const stateSchema = { n: { type: 'integer', default: 0 } };
    const workflow = await weft.publish(chain([post('a'), post('b'), count, more, end('n')], { stateSchema }));
    const again = await fork(weft, await workflow.start().untilFinished(), 'b', { nth: 2 });

    expect(await again.output()).toEqual({ n: 3 });
    expect(await reusedIn(again)).toEqual(['a', 'b', 'a']);
    expect(counts('a', 'b')).toEqual([4, 5]);
  });

  test.for([1, 3])('in the other passes of a loop with a concurrency of %i', async (concurrency, { weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const body = [post('a', { item: '$.item' }, { next: 'done', outputMapping: { got: '$.body.item' } }), end('got')];
    const each = loop(body, { over: ['x', 'y', 'z'], concurrency });
    const workflow = await weft.publish(chain([each, post('b'), { ...end('all'), id: 'finish' }]));
    const run = await workflow.start().untilFinished();

    const edited = await fork(weft, run, 'a', { nth: 2, output: { body: { item: 'Y' } } });

    expect(await edited.output()).toEqual({ all: [{ got: 'x' }, { got: 'Y' }, { got: 'z' }] });
    expect(counts('a', 'b')).toEqual([3, 2]);
  });

  test('but a later pass whose input the fork has changed runs again', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const each = loop([post('a', { last: '$.a' }, { next: [] })], { times: 3 });
    const workflow = await weft.publish(
      chain([each, end('a')], { stateSchema: { a: { type: 'integer', default: 0 } } }),
    );
    const edited = await fork(weft, await workflow.start().untilFinished(), 'a', { output: { body: { nth: 50 } } });

    await edited.output();
    expect(tools.callsTo('/a').map(({ body }) => body.last)).toEqual([0, 1, 2, 50, 4]);
  });

  test('in a loop that was tried again, and in the passes before the one that failed', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const retry = { maxAttempts: 2, backoffMs: 1, on: ['HTTP_ERROR'] };
    const each = loop([post('a', { item: '$.item' }, { next: [] })], { times: 3, retry });
    tools.route('/a', ({ body }) => (body.item === 1 ? reply(500) : {}));
    const run = await (await weft.publish(chain([each, end()]))).start().untilFinished();
    tools.route('/a', {});

    expect(await (await fork(weft, run, 'a', { nth: 4 })).output()).toEqual({});
    expect(tools.callsTo('/a').map(({ body }) => body.item)).toEqual([0, 1, 0, 1, 1, 2]);
  });

  test('in a child run, whose parent then goes on', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    await weft.publish(chain([post('inner1'), post('inner2'), end('inner1', 'inner2')], { id: 'inner' }));
    const call = child('inner', { outputMapping: { got: '$.output', childId: '$.runId' } });
    const workflow = await weft.publish(
      chain([post('a'), call, post('b', { id: '$.childId' }), post('c'), end('got')]),
    );
    tools.route('/inner2', reply(500));
    const run = await workflow.start().untilFinished();
    tools.route('/inner2', { nth: 'ok' });

    const resumed = await fork(weft, await childOf(weft, run), 'inner2');
    expect(await resumed.output()).toEqual({ got: { inner1: 1, inner2: 'ok' } });
    expect(await reusedIn(await childOf(weft, resumed))).toEqual(['inner1']);

    const later = await fork(weft, resumed, 'c');
    await later.output();
    expect(await reusedIn(later)).toEqual(['a', 'child', 'b']);
    expect(counts('a', 'inner1', 'inner2', 'b', 'c')).toEqual([1, 1, 2, 1, 2]);
  });

  test("in an agent's workflow, which stays on the version that it ran", async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const inner = await weft.publish(chain([post('a'), post('b'), end('a', 'b')], { id: 'inner' }));
    await registerAgent(weft, 'helper', { workflowId: inner.id });
    const ask = { id: 'ask', type: 'agent', agent: 'helper', outputMapping: { got: '$.output' } };
    const run = await (await weft.publish(chain([ask, end('got')]))).start().untilFinished();
    await inner.publish(chain([end()], { id: 'inner' }));

    expect(await (await fork(weft, await childOf(weft, run), 'b')).output()).toEqual({ got: { a: 1, b: 2 } });
  });

  test.for(['another workflow', 'a service'])('in it, though the agent is now %s', async (now, { weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const stateSchema = { a: { type: 'integer', sensitive: true } };
    const inner = await weft.publish(chain([post('a'), end('a')], { id: 'inner', stateSchema }));
    const other = await weft.publish(chain([post('other'), end()], { id: 'other' }));
    const { id: agentId } = await registerAgent(weft, 'helper', { workflowId: inner.id });
    const ask = { id: 'ask', type: 'agent', agent: 'helper' };
    const run = await (await weft.publish(chain([ask, post('b'), end()]))).start().untilFinished();
    const target =
      now === 'a service' ? { workflowId: null, http: { url: `${tools.url}/other` } } : { workflowId: other.id };
    await weft.mutate('agentUpdate', { agentId, ...target });

    await (await fork(weft, run, 'b')).output();

    expect(counts('a', 'other', 'b')).toEqual([1, 0, 2]);
  });

  test.for([false, true])('in a detached agent, with sensitive values: %s', async (sensitive, { weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const stateSchema = { a: { type: 'integer', sensitive } };
    const inner = await weft.publish(chain([post('a'), post('b'), end()], { id: 'inner', stateSchema }));
    await registerAgent(weft, 'helper', { workflowId: inner.id });
    const ask = { id: 'ask', type: 'agent', agent: 'helper', mode: 'detached' };
    const run = await (await weft.publish(chain([ask, post('c'), end()]))).start().untilFinished();
    const detached = await (await childOf(weft, run)).untilFinished();

    const later = await (await fork(weft, run, 'c')).untilFinished();
    if (sensitive) await (await childOf(weft, later)).output();
    expect(counts('a', 'b', 'c')).toEqual([1, 1, 2]);

    const inside = await fork(weft, detached, 'b');
    await inside.output();
    await (await childOf(weft, inside)).output();
    expect(counts('a', 'b', 'c')).toEqual([1, 2, 2]);
  });

  test('between an asynchronous agent and the wait for it', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const request = await remoteAgent(weft, tools);
    const ask = { id: 'ask', type: 'agent', agent: 'helper', mode: 'async', outputMapping: { got: '$.output' } };
    const wait = { id: 'wait', type: 'wait', forAgent: 'ask', dueInMs: DAY };
    const run = await (await weft.publish(chain([ask, post('a'), wait, post('b'), end('got')]))).start();
    await run.untilEvent('STEP_WAITING', 'wait');
    await callBack(await request(), { output: { n: 1 } });
    await run.output();

    expect(await (await fork(weft, run, 'b')).output()).toEqual({ got: { n: 1 } });
    expect(await (await fork(weft, run, 'a')).output()).toEqual({ got: { n: 1 } });
    expect(counts('helper', 'a', 'b')).toEqual([1, 2, 3]);

    const again = await fork(weft, run, 'ask');
    await callBack(await request(2), { output: { n: 2 } });
    expect(await again.output()).toEqual({ got: { n: 2 } });
    expect(counts('helper', 'a', 'b')).toEqual([2, 2, 4]);
  });

  test('with the winner of a race, a handled failure, and the time and run id that it saw', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const seen = { at: '$.at', now: '$.sys.now', run: '$.sys.runId', by: '$.sys.userId' };
    const workflow = await weft.publish(
      flow([
        start('stamp'),
        { id: 'stamp', type: 'assign', set: { at: '$.sys.now' }, next: ['slow', 'fast'] },
        post('slow', {}, { next: 'failing' }),
        post('fast', seen, { next: 'failing' }),
        post('failing', {}, { join: 'first', next: 'last', errorNext: 'last', errorMapping: { why: '$.code' } }),
        post('last', seen, { next: 'done' }),
        end('fast', 'why'),
      ]),
    );
    tools.route('/slow', hang);
    tools.route('/fast', () => tools.untilCall('/slow').then(() => ({ nth: 1 })));
    tools.route('/failing', reply(400));
    const run = await workflow.start().untilFinished();
    const other = await weft.as('configurator');

    const again = await fork(other, run, 'last');
    expect(await again.output()).toEqual(await run.output());
    expect(await (await fork(weft, again, 'last')).output()).toEqual(await run.output());

    expect(counts('slow', 'fast', 'failing', 'last')).toEqual([1, 1, 1, 3]);
    const [first, second] = tools.callsTo('/last').map(({ body }) => body);
    expect(second).toMatchObject({ at: first.at, run: again.id, by: other.keyId });
    expect(second.now > first.now).toBe(true);
  });
});

test('a timer that has passed is not waited for again', async ({ weft, tools, server }) => {
  const { post } = callsOf(tools);
  const review = { id: 'review', type: 'human', next: 'a' };
  const pause = { id: 'pause', type: 'wait', durationMs: DAY, next: 'a' };
  const nodes = [start(['pause', 'review']), pause, review, post('a', {}, { next: 'done' }), end('a')];
  const run = await (await weft.publish(flow(nodes))).start().untilWaiting();
  server.advanceClock(DAY);
  await run.approve();
  await run.output();

  const again = await fork(weft, run, 'a');

  expect(await again.output()).toEqual({ a: 2 });
  expect((await reusedIn(again)).toSorted()).toEqual(['pause', 'review']);
});

test('a fork of a test run keeps its mocks', async ({ weft, tools }) => {
  const { post, counts } = callsOf(tools);
  const workflow = await weft.create(chain([post('a'), post('b'), end('a', 'b')]));
  const run = await workflow.start({}, { draft: true, mocks: { b: { body: { nth: 'mock' } } } }).untilFinished();

  expect(await (await fork(weft, run, 'a')).output()).toEqual({ a: 2, b: 'mock' });
  expect(await (await fork(weft, run, 'a', { draft: true })).output()).toEqual({ a: 3, b: 'mock' });
  expect(counts('b')).toEqual([0]);
});
