import { expect } from 'vitest';
import { agentFlow, callBack, registerAgent, remoteAgent } from '../../support/agents.js';
import { approvalFlow, chain } from '../../support/flows.js';
import { test } from '../../support/weft.js';

const HOUR_MS = 3_600_000;
const start = async (weft, ir, input = {}) => (await weft.publish(ir)).start(input);
const collect = { id: 'collect', type: 'wait', forAgent: 'ask' };
const catching = { ...collect, errorNext: 'done', errorMapping: { answer: '$.code' } };

test.for([
  ['before', 0, 7],
  ['after', 2 * HOUR_MS, null],
])(
  'an answer %s the deadline counts as that, however late a worker comes',
  async ([, lateMs, answer], { launch, tools }) => {
    const { server, weft } = await launch();
    const request = await remoteAgent(weft, tools);
    const run = await start(
      weft,
      agentFlow({ mode: 'async' }, [{ ...collect, dueInMs: HOUR_MS, timeoutNext: 'done' }]),
    );
    await run.untilEvent('RUN_WAITING');

    await server.restart({ worker: false });
    server.advanceClock(lateMs);
    expect(await callBack(await request(), { output: 7 }, server.url)).toBe(204);
    server.advanceClock(2 * HOUR_MS);
    server.work();

    expect(await run.output()).toEqual({ answer });
  },
);

test("inputs that cannot be worked out take the wait's error edge", async ({ weft, tools }) => {
  await remoteAgent(weft, tools);
  const ask = { mode: 'async', inputMapping: { value: { $expr: '1 / $.value' } } };

  const run = await start(weft, agentFlow(ask, [catching]), { value: 0 });

  expect(await run.output()).toEqual({ answer: 'EXPRESSION_FAILED' });
  expect(tools.calls).toEqual([]);
});

test('a failure that was handled does not come back in a round that skips the agent', async ({ weft, tools }) => {
  const request = await remoteAgent(weft, tools);
  const nodes = [
    { id: 'first', type: 'condition', branches: [{ when: '$.failures == 0', next: 'ask' }], defaultNext: 'collect' },
    { id: 'ask', type: 'agent', agent: 'helper', mode: 'async' },
    { ...collect, errorNext: 'first', errorMapping: { failures: 1 } },
    { id: 'done', type: 'end' },
  ];
  const run = await start(
    weft,
    chain(nodes, { stateSchema: { failures: { type: 'integer', default: 0, reducer: 'sum' } } }),
  );

  await callBack(await request(), { error: { message: 'No' } });

  expect(await run.output()).toEqual({ failures: 1 });
});

test('a wait that comes round again takes the answer that it gave up on', async ({ weft, tools }) => {
  const request = await remoteAgent(weft, tools);
  const nudge = { id: 'nudge', type: 'human', next: 'collect' };
  const wait = { ...collect, dueInMs: 1, next: 'done', timeoutNext: 'nudge' };
  const run = await (await start(weft, agentFlow({ mode: 'async' }, [wait, nudge]))).untilWaiting();

  await callBack(await request(), { output: 7 });
  await run.approve();

  expect(await run.output()).toEqual({ answer: 7 });
});

test('passes that are answered out of order, across a restart, each get their own', async ({ launch, tools }) => {
  const { server, weft } = await launch();
  const request = await remoteAgent(weft, tools);
  const { nodes } = agentFlow({ mode: 'async', inputMapping: { item: '$.item' } }, [collect]);
  const loop = { id: 'each', type: 'loop', over: [1, 2, 3], concurrency: 3, body: { nodes } };
  const run = await start(weft, {
    id: 'passes',
    name: 'Passes',
    nodes: [
      { id: 'begin', type: 'start', next: 'each' },
      { ...loop, outputMapping: { all: '$.results[*].answer' }, next: 'finish' },
      { id: 'finish', type: 'end' },
    ],
  });
  await run.untilEvent('RUN_WAITING');

  for (const nth of [3, 1, 2]) {
    if (nth === 1) await server.restart();
    const call = await request(nth);
    await callBack(call, { output: call.body.input.item * 10 }, server.url);
  }

  expect(await run.output()).toEqual({ all: [10, 20, 30] });
  expect(tools.calls).toHaveLength(3);
});

test('cancelling closes the callback and cancels the child, but not a detached one', async ({ weft, tools }) => {
  const request = await remoteAgent(weft, tools);
  await registerAgent(weft, 'reviewer', { workflowId: (await weft.publish(approvalFlow())).id });
  const run = await start(
    weft,
    chain([
      { id: 'remote', type: 'agent', agent: 'helper', mode: 'async' },
      { id: 'child', type: 'agent', agent: 'reviewer', mode: 'async' },
      { id: 'free', type: 'agent', agent: 'reviewer', mode: 'detached' },
      { id: 'review', type: 'human' },
    ]),
  );
  await run.untilEvent('STEP_STARTED', 'review');
  const call = await request();

  await run.cancel();

  expect(await callBack(call, { output: 1 })).toBe(410);
  expect((await run.steps('status childRun { status }')).slice(1, 4)).toEqual([
    { status: 'TERMINATED', childRun: null },
    { status: 'TERMINATED', childRun: { status: 'CANCELLED' } },
    { status: 'COMPLETED', childRun: { status: expect.stringMatching(/QUEUED|RUNNING|WAITING/) } },
  ]);
});

test.for(['value', 'answer'])(
  'a sensitive `%s` is masked in the step and at its wait',
  async (name, { weft, tools }) => {
    const request = await remoteAgent(weft, tools);
    const stateSchema = { value: { type: 'any' }, [name]: { type: 'string', sensitive: true } };
    const run = await start(weft, agentFlow({ mode: 'async' }, [collect], { stateSchema }), {
      value: name === 'value' ? 'hush-4711' : null,
    });

    await callBack(await request(), { output: 'It is hush-4711' });
    await run.output();

    expect(JSON.stringify(await run.steps())).not.toContain('hush-4711');
  },
);

test('an error that repeats a sensitive input is masked at the wait too', async ({ weft, tools }) => {
  const request = await remoteAgent(weft, tools);
  const stateSchema = { value: { type: 'string', sensitive: true } };
  const wait = { ...catching, errorMapping: { answer: '$.message' } };
  const run = await start(weft, agentFlow({ mode: 'async' }, [wait], { stateSchema }), { value: 'hush-4711' });

  await callBack(await request(), { error: { message: 'Who is hush-4711?' } });

  expect((await run.output()).answer).toContain('hush-4711');
  expect(JSON.stringify([await run.steps(), await run.events()])).not.toContain('hush-4711');
});
