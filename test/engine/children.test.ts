import { expect } from 'vitest';
import { chain } from '../support/flows.js';
import { test } from '../support/weft.js';

const done = { id: 'done', type: 'end' };
const call = (workflow, rest = {}) => ({ id: 'call', type: 'subgraph', workflow, ...rest });
const child = (nodes, rest = {}) => chain(nodes, { id: 'child', ...rest });
const parent = (rest = {}) =>
  chain([call('child', { outputMapping: { got: '$.output' }, ...rest }), done], { id: 'parent' });
const answering = (answer) => child([{ ...done, output: { answer } }]);
const reviewing = child([{ id: 'review', type: 'human' }, done]);
const childOf = async (weft, run) =>
  weft.run((await run.steps('childRun { id }')).find((step) => step.childRun).childRun);

test('a child that waits for a person gives its final output, and repeats none of its steps', async ({
  weft,
  tools,
}) => {
  tools.route('/reserve', { seat: 7 });
  await weft.registerTool(tools.tool('reserve', 'POST /reserve'));
  const reserve = { id: 'reserve', type: 'tool', toolName: 'reserve', outputMapping: { seat: '$.result.seat' } };
  await weft.publish(child([reserve, { id: 'review', type: 'human' }, done]));

  const run = await (await weft.publish(parent())).start({}, { waitMs: 600_000 });
  expect(await run.approvals()).toMatchObject([{ nodeId: 'review' }]);
  await run.approve();

  expect(await run.output()).toEqual({ got: { seat: 7 } });
  expect(tools.callsTo('/reserve')).toHaveLength(1);
  expect(await (await childOf(weft, run)).read('status parent { id }')).toEqual({
    status: 'COMPLETED',
    parent: { id: run.id },
  });
});

test('a parent keeps the version that was live when it was published, or the one that it names', async ({ weft }) => {
  const workflow = await weft.publish(answering('first'));
  const unnamed = await weft.publish(parent());
  await workflow.publish(answering('second'));
  const named = await weft.publish({ ...parent({ version: '1.0.0' }), id: 'named' });

  expect(await unnamed.start().output()).toEqual({ got: { answer: 'first' } });
  expect(await named.start().output()).toEqual({ got: { answer: 'first' } });
  await unnamed.publish();
  expect(await unnamed.start().output()).toEqual({ got: { answer: 'second' } });
});

test('cancelling a run cancels its children and theirs', async ({ weft }) => {
  await weft.publish(reviewing);
  await weft.publish(parent());
  const run = await (await weft.publish(chain([call('parent'), done]))).start({}, { waitMs: 600_000 });
  const middle = await childOf(weft, run);
  const bottom = await childOf(weft, middle);

  await run.cancel();

  expect([await middle.status(), await bottom.status()]).toEqual(['CANCELLED', 'CANCELLED']);
  expect(await bottom.approvals()).toEqual([]);
});

test('a child that is cancelled fails the step that waits for it', async ({ weft }) => {
  await weft.publish(reviewing);
  const run = await (await weft.publish(parent())).start({}, { waitMs: 600_000 });

  await (await childOf(weft, run)).cancel();

  expect(await run.error()).toMatchObject({ code: 'CHILD_CANCELLED', nodeId: 'call' });
});

test('a step that times out cancels its child', async ({ weft }) => {
  await weft.publish(reviewing);

  const run = await (await weft.publish(parent({ timeoutMs: 300 }))).start();

  expect(await run.error()).toMatchObject({ code: 'TIMEOUT', nodeId: 'call' });
  expect(await (await childOf(weft, run)).status()).toBe('CANCELLED');
});

test("a child's failure takes the error edge with its code", async ({ weft }) => {
  await weft.publish(child([{ ...done, failWith: 'No stock' }]));
  const handled = parent({ errorNext: 'done', errorMapping: { code: '$.code', why: '$.message' } });

  expect(await (await weft.publish(handled)).start().output()).toEqual({
    code: 'WORKFLOW_FAILED',
    why: 'Step "call" failed: Its child run failed. No stock',
  });
});

test('an input that the child refuses fails the step, and starts no run', async ({ weft }) => {
  const workflow = await weft.publish(child([done], { stateSchema: { count: { type: 'integer', required: true } } }));
  const flow = { ...parent({ inputMapping: { count: '$.text' } }), stateSchema: { text: { type: 'string' } } };

  const error = await (await weft.publish(flow)).start({ text: 'many' }).error();

  expect(error).toMatchObject({ code: 'INPUT_INVALID', nodeId: 'call', message: expect.stringContaining('`count`') });
  expect((await workflow.read('runs { nodes { id } }')).runs.nodes).toEqual([]);
});

test("a parent's usage counts each model call in a loop in its child once", async ({ weft, model }) => {
  model.script('ok');
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi', next: [] };
  const body = { nodes: [{ id: 'pass', type: 'start', next: 'ask' }, ask] };
  await weft.publish(child([{ id: 'thrice', type: 'loop', times: 3, concurrency: 2, body }, done]));

  const run = await (await weft.publish(parent())).start().untilFinished();

  const usage = { inputTokens: 30, outputTokens: 15, costUsd: null };
  expect((await run.read()).usage).toEqual(usage);
  expect((await run.step('call')).usage).toEqual(usage);
});

test('a mistake in how a child is called is caught before publishing', async ({ weft }) => {
  const stateSchema = { count: { type: 'integer', required: true } };
  await weft.publish({ ...answering('yes'), stateSchema });
  await weft.publish(parent({ inputMapping: { count: 1 } }));
  const elsewhere = await weft.createWorkspace();
  async function codes(ir, workspaceId = weft.workspaceId) {
    const query =
      'query ($workspaceId: ID!, $ir: JSON!) { workflowCheck(workspaceId: $workspaceId, ir: $ir) { code } }';
    return (await weft.query(query, { workspaceId, ir })).workflowCheck.map(({ code }) => code);
  }

  expect(await codes(parent())).toEqual(['INPUT_MISSING']);
  expect(await codes(parent({ inputMapping: { count: 1 }, outputMapping: { got: '$.output.anwser' } }))).toEqual([
    'FIELD_UNKNOWN',
  ]);
  expect(await codes(parent({ version: '9.0.0' }))).toEqual(['CAPABILITY_UNKNOWN']);
  expect(await codes(parent(), elsewhere)).toEqual(['CAPABILITY_UNKNOWN']);
  expect(await codes(child([call('child'), done]))).toEqual(['SUBGRAPH_RECURSIVE']);
  expect(await codes(child([call('parent'), done]))).toEqual(['SUBGRAPH_RECURSIVE']);
});

test('children may nest 8 deep and no deeper', async ({ weft }) => {
  const level = (depth) => chain([call(`level${depth - 1}`), done], { id: `level${depth}` });
  await weft.publish(chain([done], { id: 'level0' }));
  for (let depth = 1; depth < 8; depth++) await weft.publish(level(depth));

  expect(await (await weft.publish(level(8))).start().output()).toEqual({});
  await expect(weft.publish(level(9))).rejects.toThrow(/limit of 8/);
});
