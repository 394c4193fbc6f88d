import { describe, expect } from 'vitest';
import { agentFlow, callBack, registerAgent, remoteAgent } from '../../support/agents.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';

const start = async (weft, ir, input = {}) => (await weft.publish(ir)).start(input);
const backedBy = async (weft, ir, rest = {}, where = {}) => {
  const workflow = await weft.publish(ir, where);
  return { workflow, agent: await registerAgent(weft, 'helper', { workflowId: workflow.id, ...rest }) };
};
const childOf = async (run) =>
  (await run.steps('nodeId childRun { id }')).find(({ nodeId }) => nodeId === 'ask').childRun;
const unmapped = { outputMapping: undefined };
const collect = { id: 'collect', type: 'wait', forAgent: 'ask' };

describe('a remote agent', () => {
  test('answers once, and an answer that is refused does not use the callback up', async ({ weft, tools, server }) => {
    const request = await remoteAgent(weft, tools, 'helper', { outputSchema: { type: 'number' } });
    const run = await start(weft, agentFlow(), { value: 1 });
    const call = await request();
    await run.untilEvent('RUN_WAITING');

    expect(call).toMatchObject({ body: { input: { value: 1 } }, headers: { 'idempotency-key': `${run.id}-2` } });
    expect(await callBack({ body: { callbackUrl: `${call.body.callbackUrl}x` } }, { output: 2 })).toBe(403);
    expect(await callBack(call, { result: 2 })).toBe(400);
    expect(await callBack(call, { output: 'two' })).toBe(422);
    const statuses = await Promise.all([callBack(call, { output: 2 }), callBack(call, { output: 2 })]);

    expect(new Set(statuses)).toEqual(new Set([204, 410]));
    expect(await run.output()).toEqual({ answer: 2 });
    const where = { tenantId: weft.tenantId, action: 'agent.answered' };
    expect(await server.inspect((tx) => tx.auditEntry.count({ where }))).toBe(1);
  });

  test('may call back before it has answered the request, and what it repeats stays secret', async ({
    weft,
    tools,
    server,
  }) => {
    const request = await remoteAgent(weft, tools, 'helper', { headers: { 'x-api-key': 'sk-0123456789abcdef' } });
    tools.route('POST /helper', (call) =>
      callBack(call, { output: [call.body.callbackUrl, call.headers['x-api-key']] }).then(hang),
    );
    const run = await start(weft, agentFlow());

    expect(await run.output()).toEqual({ answer: [`${server.url}/callbacks?token=[secret]`, '[secret]'] });
    const token = (await request()).body.callbackUrl.split('=')[1];
    expect(JSON.stringify([await run.steps(), await run.events(), server.logs])).not.toContain(token);
  });

  test('is sent the same request after a failure to send, and a new one after its own error', async ({
    weft,
    tools,
  }) => {
    const request = await remoteAgent(weft, tools);
    tools.route('POST /helper', () => (tools.calls.length === 1 ? reply(500) : {}));
    const run = await start(weft, agentFlow({ retry: { maxAttempts: 3, backoffMs: 1 } }));

    const [first, second] = [await request(1), await request(2)];
    await callBack(first, { error: { message: 'Busy' } });
    const third = await request(3);
    await callBack(third, { error: { message: 'Still busy' } });

    expect([second.text, second.headers['idempotency-key']]).toEqual([first.text, first.headers['idempotency-key']]);
    expect(third.headers['idempotency-key']).not.toBe(first.headers['idempotency-key']);
    expect(await run.error()).toMatchObject({ code: 'AGENT_FAILED', message: expect.stringContaining('Still busy') });
  });

  test('cannot answer after its timeout, and is sent no input that does not fit', async ({ weft, tools }) => {
    const request = await remoteAgent(weft, tools, 'helper', {
      inputSchema: { properties: { value: { minimum: 1 } } },
    });
    const workflow = await weft.publish(agentFlow({ timeoutMs: 1500 }));

    expect(await workflow.start({ value: 0 }).error()).toMatchObject({ code: 'AGENT_INPUT_INVALID' });
    expect(tools.calls).toEqual([]);
    expect(await workflow.start({ value: 1 }).error()).toMatchObject({ code: 'TIMEOUT' });
    expect(await callBack(await request(), { output: 1 })).toBe(410);
  });

  test('is asked again when a restart cuts its request off, and its answer outlasts another', async ({
    launch,
    tools,
  }) => {
    const { server, weft } = await launch();
    const request = await remoteAgent(weft, tools);
    tools.route('POST /helper', () => (tools.calls.length === 1 ? hang() : {}));
    const run = await start(weft, agentFlow({ mode: 'async' }, [{ id: 'review', type: 'human' }, collect]));
    const first = await request();

    await server.restart();
    expect((await request(2)).headers['idempotency-key']).toBe(first.headers['idempotency-key']);
    await callBack(first, { output: 7 }, server.url);
    await run.untilEvent('STEP_FINISHED', 'ask');
    await server.restart();
    await run.approve();

    expect(await run.output()).toEqual({ answer: 7 });
  });
});

describe('an agent backed by a workflow', () => {
  test('runs the version that is live at the call, and its output is checked', async ({ weft }) => {
    const giving = (value) =>
      chain([{ id: 'done', type: 'end', output: { value } }], { id: 'echo', stateSchema: { value: { type: 'any' } } });
    const { workflow, agent } = await backedBy(weft, giving(1), {
      outputSchema: { properties: { value: { type: 'number' } } },
    });
    const parent = await weft.publish(agentFlow());

    await workflow.publish(giving(2));
    expect(await parent.start().output()).toEqual({ answer: { value: 2 } });
    const { trial } = await weft.mutate('agentTry', { agentId: agent.id }, 'trial { result }');
    expect(trial.result).toMatchObject({ status: 'COMPLETED', output: { value: 2 } });
    await workflow.publish(giving('two'));
    expect(await parent.start().error()).toMatchObject({ code: 'AGENT_OUTPUT_INVALID' });
    await expect(weft.mutate('agentDelete', { agentId: agent.id })).rejects.toMatchObject({ code: 'IN_USE' });
  });

  test("counts its child's usage once", async ({ weft, model }) => {
    model.script({ text: 'Hi', usage: { input: 5, output: 3 } });
    const nodes = [{ id: 'say', type: 'llm', model: 'default', promptTemplate: '{{ value }}' }];
    await backedBy(weft, chain(nodes, { id: 'say', stateSchema: { value: { type: 'any' } } }));
    const run = await start(weft, agentFlow({ mode: 'async' }, [collect]), { value: 'Hello' });

    expect((await (await run.untilFinished()).read()).usage).toMatchObject({ inputTokens: 5, outputTokens: 3 });
  });

  test("cannot be global, or another tenant's", async ({ weft, stranger }) => {
    const { id: workflowId } = await weft.publish(echoFlow());

    await expect(registerAgent(stranger, 'helper', { workflowId })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(registerAgent(weft.operator, 'helper', { workflowId })).rejects.toMatchObject({
      code: 'INPUT_INVALID',
    });
  });

  test('is hidden from those who may read only its parent, and cancelled with it', async ({ weft }) => {
    const workspaceId = await weft.createWorkspace();
    await backedBy(weft, approvalFlow(), {}, { workspaceId });
    const run = await start(weft, agentFlow({ inputMapping: {} }));
    await run.untilEvent('RUN_WAITING');
    const child = await weft.run(await childOf(run)).untilWaiting();
    const here = (await weft.as('viewer', { workspaceId: weft.workspaceId })).run(run);
    const there = (await weft.as('viewer', { workspaceId })).run(child);

    expect([await childOf(here), await here.approvals()]).toEqual([null, []]);
    expect(await there.read('parent { id }')).toEqual({ parent: null });
    await run.cancel();
    expect(await there.status()).toBe('CANCELLED');
  });

  test('that calls itself stops at the depth limit', async ({ weft, server }) => {
    const { workflow } = await backedBy(weft, echoFlow());
    await workflow.publish(agentFlow({}, [], { id: 'echo' }));

    expect(await workflow.start().error()).toMatchObject({ code: 'LIMIT_EXCEEDED' });
    expect(await server.inspect((tx) => tx.run.count({ where: { workflowId: workflow.id } }))).toBe(9);
  });

  test.for(['parent', 'child'])('masks in both runs what the %s calls sensitive', async (side, { weft }) => {
    const stateSchema = (of) => ({ value: { type: 'string', sensitive: of === side } });
    await backedBy(weft, echoFlow({ stateSchema: stateSchema('child') }));
    const run = await start(weft, agentFlow({ mode: 'async' }, [collect], { stateSchema: stateSchema('parent') }), {
      value: 'hush-4711',
    });

    expect(await run.output()).toEqual({ answer: { value: 'hush-4711' } });
    const child = weft.run(await childOf(run));
    expect(JSON.stringify([await run.steps(), await child.steps(), await child.read()])).not.toContain('hush-4711');
  });
});

describe('modes', () => {
  test('an asynchronous result is written at the wait, mocked or not', async ({ weft }) => {
    const workflow = await weft.create(agentFlow({ mode: 'async' }, [collect]));
    const run = await workflow.start({}, { draft: true, mocks: { ask: { output: 5 } } });

    expect(await run.output()).toEqual({ answer: 5 });
    expect((await run.step('ask')).stateChanges).toEqual([]);
    expect((await run.step('collect')).stateChanges).toMatchObject([{ field: 'answer', after: 5 }]);
  });

  test("its failure takes the wait's error edge, and lateness its timeout edge", async ({ weft, tools }) => {
    const request = await remoteAgent(weft, tools);
    const wait = {
      ...collect,
      dueInMs: '$.value',
      timeoutNext: 'done',
      errorNext: 'done',
      errorMapping: { answer: '$.code' },
    };
    const workflow = await weft.publish(agentFlow({ mode: 'async' }, [wait]));

    const failing = await workflow.start({ value: 60_000 });
    await callBack(await request(), { error: { message: 'No' } });
    const late = await workflow.start({ value: 1 });

    expect(await failing.output()).toEqual({ answer: 'AGENT_FAILED' });
    expect(await late.output()).toEqual({ answer: null });
    expect((await late.step('ask')).status).toBe('TERMINATED');
  });

  test('one that nothing waits for has to succeed before its pass completes', async ({ weft, tools }) => {
    await remoteAgent(weft, tools);
    tools.route('POST /helper', (call) =>
      callBack(call, call.body.input.item === 2 ? { error: { message: 'No' } } : { output: 0 }),
    );
    const nodes = [
      { id: 'begin', type: 'start', next: 'ask' },
      { id: 'ask', type: 'agent', agent: 'helper', mode: 'async', inputMapping: { item: '$.item' }, next: 'finish' },
      { id: 'finish', type: 'end', output: { item: '$.item' } },
    ];
    const loop = { id: 'each', type: 'loop', over: [1, 2, 3], concurrency: 2, onItemError: 'null', body: { nodes } };
    const run = await start(
      weft,
      chain([
        { ...loop, outputMapping: { all: '$.results' } },
        { id: 'done', type: 'end' },
      ]),
    );

    expect(await run.output()).toEqual({ all: [{ item: 1 }, null, { item: 3 }] });
  });

  test('each round of a cycle gets its own answer, and a failure that no round waited for fails the run', async ({
    weft,
  }) => {
    await backedBy(
      weft,
      chain([{ id: 'done', type: 'end', output: { value: { $expr: '$.value + 1' } } }], {
        id: 'inc',
        stateSchema: { value: { type: 'number', minimum: 0 } },
      }),
    );
    const again = {
      id: 'again',
      type: 'condition',
      branches: [{ when: '$.value < 3', next: 'ask' }],
      defaultNext: 'done',
    };
    const rest = { stateSchema: { value: { type: 'number', required: true }, answer: { type: 'any', default: 0 } } };
    const waiting = agentFlow({ mode: 'async', outputMapping: { value: '$.output.value' } }, [collect, again], rest);
    const count = { id: 'count', type: 'assign', set: { value: { $expr: '$.value + 1' } } };
    const hasty = agentFlow({ mode: 'async', ...unmapped }, [count, again], { ...rest, id: 'hasty' });

    const run = await (await start(weft, waiting, { value: 0 })).untilFinished();
    const changes = (await run.steps()).flatMap(({ stateChanges }) => stateChanges.map(({ after }) => after));
    expect(changes).toEqual([1, 2, 3]);
    expect(await (await start(weft, hasty, { value: -1 })).error()).toMatchObject({
      code: 'INPUT_INVALID',
      nodeId: 'ask',
    });
  });

  test('a detached child outlives its parent', async ({ weft }) => {
    await backedBy(weft, approvalFlow());
    const run = await start(weft, agentFlow({ mode: 'detached', inputMapping: {}, ...unmapped }));
    await run.output();

    const child = await weft.run(await childOf(run)).untilWaiting();
    await child.approve();
    expect(await child.output()).toEqual({ answer: 'yes' });
  });

  test('a detached request has no callback, and need not succeed', async ({ weft, tools }) => {
    const request = await remoteAgent(weft, tools);
    tools.route('POST /helper', () => (tools.calls.length === 1 ? {} : reply(500)));
    const workflow = await weft.publish(agentFlow({ mode: 'detached', ...unmapped }));

    for (const status of ['COMPLETED', 'FAILED']) {
      const run = await workflow.start();
      await run.output();
      expect((await run.step('ask')).status).toBe(status);
    }
    expect((await request()).body.callbackUrl).toBeNull();
  });
});

const peek = { id: 'peek', type: 'assign', set: { copy: '$.answer' } };
const overwrite = { id: 'overwrite', type: 'assign', set: { answer: 1 }, next: 'done' };
const fork = (next) => ({ id: 'fork', type: 'assign', set: { forked: true }, next });
const maybe = {
  id: 'maybe',
  type: 'condition',
  branches: [{ when: '$.value == 1', next: 'ask' }],
  defaultNext: 'collect',
};
const behind = (first, ir) => ({ ...ir, nodes: [{ ...ir.nodes[0], next: first.id }, first, ...ir.nodes.slice(1)] });

test.for([
  ['a mapping that nothing waits for', agentFlow({ mode: 'async' }), 'IR_INVALID /nodes/1/outputMapping'],
  ['a mapping on a detached agent', agentFlow({ mode: 'detached' }), 'IR_INVALID /nodes/1/outputMapping'],
  [
    'an error edge that nothing could take',
    agentFlow({ mode: 'async', errorNext: 'done' }, [collect]),
    'IR_INVALID /nodes/1/errorNext',
  ],
  ['a wait for a synchronous agent', agentFlow({}, [collect]), 'IR_INVALID /nodes/2/forAgent'],
  [
    'a wait beside its agent',
    behind(fork(['ask', 'collect']), agentFlow({ mode: 'async', next: 'done' }, [collect])),
    'IR_INVALID /nodes/3/forAgent',
  ],
  ['a read before the wait', agentFlow({ mode: 'async' }, [peek, collect]), 'FIELD_NEVER_SET /nodes/2/set/copy'],
  [
    'an agent that may be skipped',
    behind(maybe, agentFlow({ mode: 'async' }, [collect, peek])),
    'FIELD_MAYBE_UNSET /nodes/4/set/copy',
  ],
  [
    'a write beside the wait',
    agentFlow({ mode: 'async' }, [fork(['collect', 'overwrite']), { ...collect, next: 'done' }, overwrite]),
    'PARALLEL_WRITE',
  ],
  ['a missing input', agentFlow({ inputMapping: {} }), 'INPUT_MISSING'],
])('the checks find %s', async ([, ir, expected], { weft, tools }) => {
  await remoteAgent(weft, tools, 'helper', { inputSchema: { required: ['value'] } });
  const { diagnostics } = (await (await weft.create(ir)).read()).draft;

  expect(diagnostics.map(({ code, path }) => `${code} ${path}`)).toContainEqual(expect.stringContaining(expected));
});
