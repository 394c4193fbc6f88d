import { expect } from 'vitest';
import { approvalFlow, chain } from '../../support/flows.js';
import { test } from '../../support/weft.js';
import { DAY, copyRun, insightsOf, routingFlow } from './asking.js';

const outputSchema = { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] };
const ask = {
  id: 'ask',
  type: 'llm',
  model: 'default',
  promptTemplate: 'Well?',
  retry: { maxAttempts: 2, backoffMs: 0 },
};
const done = { id: 'done', type: 'end' };
const FITS = '{"ok":true}';

const adviceOf = async (workflow, args?) => (await insightsOf(workflow, args)).advice;
const kindsOf = async (workflow) => (await adviceOf(workflow)).map(({ kind, nodeId }) => `${kind} ${nodeId}`);

/** Leaves `times` runs that went as this one does. */
async function repeat(server, started, times: number) {
  await copyRun(server, await started.untilFinished(), times - 1);
}

function loopOver(node, loop) {
  const nodes = [
    { id: 'pass', type: 'start', next: node.id },
    { ...node, next: 'passed' },
    { id: 'passed', type: 'end' },
  ];
  return chain([{ id: 'each', type: 'loop', ...loop, body: { nodes } }, done]);
}

test('a branch taken twice in 30 days is named, from summaries, but not on too few runs', async ({ server, weft }) => {
  const workflow = await weft.publish(routingFlow({ '$.n == 1': 'one', '$.n == 2': 'two', '$.n == 3': 'three' }));
  await repeat(server, workflow.start({ n: 2 }), 2);
  await repeat(server, workflow.start({ n: 1 }), 97);
  expect(await adviceOf(workflow)).toEqual([]);

  await workflow.start({ n: 1 }).output();
  server.advanceClock(20 * DAY);
  await server.runChore('retention');

  expect(await adviceOf(workflow)).toMatchObject([
    {
      kind: 'RARE_BRANCH',
      exit: 'branches/1/next',
      message: 'The branch "$.n == 2" of "route" was taken twice in 100 steps in the last 30 days.',
      evidence: { count: 2, of: 100, runs: 100 },
    },
    { exit: 'branches/2/next', message: expect.stringContaining('was never taken') },
  ]);
});

test('a branch that was only just added is not rare', async ({ server, weft }) => {
  const workflow = await weft.publish(routingFlow({ '$.n == 1': 'one' }));
  await repeat(server, workflow.start({ n: 1 }), 200);
  expect(await adviceOf(workflow)).toMatchObject([{ kind: 'RARE_BRANCH', exit: 'defaultNext' }]);

  await workflow.publish(routingFlow({ '$.n == 2': 'two', '$.n == 1': 'one' }));
  await workflow.start({ n: 1 }).output();

  expect(await adviceOf(workflow)).toEqual([]);
});

test('a prompt whose replies often do not fit is named, from summaries, until it is mended', async ({
  server,
  weft,
  model,
}) => {
  const workflow = await weft.create(chain([{ ...ask, outputSchema }, done]));
  const old = await workflow.publish();
  model.script('no', FITS);
  await repeat(server, workflow.start(), 5);
  await repeat(server, workflow.start(), 14);
  expect(await adviceOf(workflow)).toEqual([]);

  await workflow.publish(chain([{ ...ask, outputSchema, name: 'Renamed' }, done]));
  await workflow.start().output();
  server.advanceClock(10 * DAY);
  await server.runChore('retention');
  expect(await adviceOf(workflow)).toMatchObject([
    {
      kind: 'MISFIT_REPLIES',
      message: 'The model of "ask" gave a reply that did not fit in 5 of 20 steps (25%) in the last 30 days.',
      evidence: { count: 5, of: 20, runs: 20 },
    },
  ]);
  expect(await adviceOf(workflow, `version: "${old}"`)).toEqual([]);

  await workflow.publish(chain([{ ...ask, outputSchema, promptTemplate: 'Well? In JSON.' }, done]));
  expect(await adviceOf(workflow)).toEqual([]);
});

test('a node that often fails or is retried is named, and not for a few times', async ({ server, weft, model }) => {
  const workflow = await weft.publish(chain([ask, done]));
  const run = (times: number, ...script) => (model.script(...script), repeat(server, workflow.start(), times));
  await run(20, 'fine');
  await run(4, { status: 400 });
  await run(4, { status: 503 }, 'fine');
  expect(await adviceOf(workflow)).toEqual([]);

  await run(1, { status: 400 });
  await run(1, { status: 503 }, 'fine');
  expect(await adviceOf(workflow)).toMatchObject([
    { kind: 'FAILING_NODE', message: expect.stringMatching(/5 of 30 steps \(17%\).*most often with HTTP_ERROR\.$/) },
    { kind: 'RETRIED_NODE', evidence: { count: 5, of: 30 } },
  ]);

  await run(21, 'fine');
  expect(await adviceOf(workflow)).toEqual([]);
});

test('one run with a long loop raises no alarm', async ({ server, weft, model }) => {
  const ir = loopOver(ask, { times: '$.n', onItemError: 'skip' });
  const workflow = await weft.publish({ ...ir, stateSchema: { n: { type: 'integer' } } });
  model.script('fine');
  await repeat(server, workflow.start({ n: 1 }), 20);
  model.script({ status: 400 });
  await workflow.start({ n: 10 }).output();

  expect(await insightsOf(workflow)).toMatchObject({
    advice: [],
    nodes: expect.arrayContaining([expect.objectContaining({ failed: 10 })]),
  });
});

test('a failure is laid to its cause, and not to the loop around it or an end that is meant to fail', async ({
  server,
  weft,
  model,
}) => {
  const looping = await weft.publish(loopOver(ask, { times: 1 }));
  const refusing = await weft.publish(chain([{ ...done, failWith: 'No.' }], { id: 'refusing' }));
  model.script({ status: 400 });
  await repeat(server, looping.start(), 20);
  await repeat(server, refusing.start(), 20);

  expect(await kindsOf(looping)).toEqual(['FAILING_NODE ask']);
  expect(await kindsOf(refusing)).toEqual([]);
});

test('the slow node is the one that works, and not one that waits for a person, even in a child', async ({
  server,
  weft,
  model,
}) => {
  await weft.publish(approvalFlow());
  const call = { id: 'call', type: 'subgraph', workflow: 'approval' };
  const workflow = await weft.publish(chain([ask, { id: 'check', type: 'human' }, call, done]));
  model.script(() => (server.advanceClock(40_000), 'fine'));
  const run = await workflow.start().untilWaiting();
  server.advanceClock(DAY);
  await run.approve();
  await run.untilEvent('STEP_WAITING', 'call');
  const child = await weft
    .run((await run.steps('childRun { id }')).find((step) => step.childRun).childRun)
    .untilWaiting();
  server.advanceClock(DAY);
  await child.approve();
  await run.output();
  // Each copy needs its own child, or else its step would count in full.
  await copyRun(server, run, 19);
  await server.inspect(
    (tx) => tx.$executeRaw`
      INSERT INTO runs SELECT copy.* FROM runs child, runs parent, jsonb_populate_record(child, jsonb_build_object(
        'id', parent.id || 'child', 'parent_id', parent.id, 'root_id', parent.id, 'parent_wait_id', null)) copy
      WHERE child.id = ${child.id} AND parent.workflow_id = ${workflow.id} AND parent.id <> ${run.id}`,
  );

  const insights = await insightsOf(workflow);

  expect(insights.advice).toMatchObject([{ kind: 'SLOW_NODE', nodeId: 'ask', evidence: { count: 20, of: 20 } }]);
  expect(Math.min(insights.node('check').p50Ms, insights.node('call').p50Ms)).toBeGreaterThanOrEqual(DAY);
});

test('the node with most of the cost is named, once that is worth a look', async ({ server, weft, model }) => {
  const priced = (name: string, price: number) =>
    model.model(name, { inputUsdPerMillion: price, outputUsdPerMillion: price });
  await weft.registerModel(priced('dear', 900));
  await weft.registerModel(priced('cheap', 100));
  model.script('fine');
  const workflow = await weft.publish(chain([{ ...ask, model: 'dear' }, { ...ask, id: 'tidy', model: 'cheap' }, done]));
  const run = await workflow.start().untilFinished();
  const each = (await run.step('ask')).usage.costUsd;
  const underADollar = Math.floor(0.99 / each);
  expect(underADollar).toBeGreaterThan(20);
  await copyRun(server, run, underADollar - 1);
  expect(await adviceOf(workflow)).toEqual([]);

  await copyRun(server, run, underADollar);

  const count = expect.closeTo(2 * underADollar * each);
  expect(await adviceOf(workflow)).toMatchObject([
    {
      kind: 'COSTLY_NODE',
      nodeId: 'ask',
      message: expect.stringContaining('90% of the known cost'),
      evidence: { count },
    },
  ]);
});
