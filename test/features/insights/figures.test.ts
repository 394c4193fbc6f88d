import { expect } from 'vitest';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { blocksOf } from '../../support/manual.js';
import { testWith } from '../../support/weft.js';
import { DAY, copyRun, insightsOf, routingFlow } from './asking.js';

const test = testWith({ limits: { insightRuns: 400, insightSteps: 600 } });

const outputSchema = { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'] };
const ask = {
  id: 'ask',
  type: 'llm',
  model: 'default',
  promptTemplate: 'Well?',
  retry: { maxAttempts: 2, backoffMs: 0 },
};
const done = { id: 'done', type: 'end' };
const counts = ({ branches }) => branches.map(({ kind, label, taken, of }) => [label ?? kind, taken, of]);

test('times, failures, retries, misfits and cost are the same once the runs are summaries', async ({
  server,
  weft,
  model,
}) => {
  await weft.registerModel(model.model('priced', { inputUsdPerMillion: 1000, outputUsdPerMillion: 1000 }));
  const workflow = await weft.publish(chain([{ ...ask, model: 'priced', outputSchema }, done]));
  const after = (ms: number) => () => (server.advanceClock(ms), '{"ok":true}');
  const runs = [];
  for (const script of [[after(60_000)], ['no', after(120_000)], [{ status: 503 }, after(180_000)], ['no']]) {
    model.script(...script);
    runs.push(await workflow.start().untilFinished());
  }
  const steps = await Promise.all(runs.map((run) => run.step('ask')));
  const costUsd = expect.closeTo(
    steps.reduce((sum, { usage }) => sum + usage.costUsd, 0),
    9,
  );
  const before = await insightsOf(workflow);

  server.advanceClock(80 * DAY);
  await server.runChore('retention');
  const insights = await insightsOf(workflow, 'days: 90');

  expect(await runs[1].read('detail')).toEqual({ detail: 'SUMMARY' });
  expect(insights.node('ask')).toMatchObject({
    nodeType: 'llm',
    steps: 4,
    failureRate: 0.25,
    retryRate: 0.75,
    misfits: 3,
    costUsd,
  });
  expect(insights.node('ask')).toMatchObject({ p50Ms: steps[0].durationMs, p95Ms: steps[2].durationMs });
  expect(insights.totals).toMatchObject({ runs: 4, completed: 3, failed: 1, costUsd });
  expect(insights.totals.costUsd).toBeGreaterThan(0);
  expect(insights.totals.p95Ms).toBeGreaterThanOrEqual(180_000);
  expect([insights.nodes, insights.totals]).toEqual([before.nodes, before.totals]);
  expect(insights).toMatchObject({ sampledRuns: null, truncatedAt: null, advice: [] });
  expect((await insightsOf(workflow)).totals).toMatchObject({ runs: 0, p50Ms: null, costUsd: 0 });
});

test('misfits of a field or an intent count, across a restart, and an unknown price stays unknown', async ({
  server,
  weft,
  model,
}) => {
  const retry = { maxAttempts: 3, backoffMs: 0 };
  const intents = [{ name: 'refund', next: 'done' }];
  const ir = chain([{ ...ask, retry, outputMapping: { level: '$.output' }, next: 'sort' }, done], {
    stateSchema: { level: { type: 'string', enum: ['low', 'high'] } },
  });
  ir.nodes.push({ id: 'sort', type: 'intent', model: 'default', input: 'Hi', intents, retry });
  const workflow = await weft.publish(ir);
  model.script('it depends', { status: 429, headers: { 'retry-after': '2' } }, 'low', 'eh?', 'what?', 'refund');

  const run = await workflow.start();
  for await (const { type, attempt } of run.follow()) if (type === 'STEP_RETRYING' && attempt === 2) break;
  await server.restart();
  await run.output();

  const insights = await insightsOf(workflow);
  expect([insights.node('ask').misfits, insights.node('sort').misfits]).toEqual([1, 2]);
  expect([insights.node('ask').costUsd, insights.node('done').costUsd, insights.totals.costUsd]).toEqual([
    null,
    0,
    null,
  ]);
});

test('every day of the window is there, with the runs created on it, finished or not', async ({ server, weft }) => {
  const sinceMidnight = server.services.clock.now().getTime() % DAY;
  server.advanceClock(DAY * 1.5 - sinceMidnight);
  const workflow = await weft.publish(approvalFlow());
  const first = await workflow.start().untilWaiting();
  server.advanceClock(2 * DAY);
  await first.approve();
  await first.untilFinished();
  await workflow.start().untilWaiting();
  await (await workflow.start().untilWaiting()).cancel();

  const { byDay, from, to } = await insightsOf(workflow, 'days: 4');

  expect(byDay.map(({ totals }) => totals)).toMatchObject([
    { runs: 0 },
    { runs: 1, completed: 1 },
    { runs: 0 },
    { runs: 2, unfinished: 1, cancelled: 1, p50Ms: null },
  ]);
  expect([`${byDay[0].day}T00:00:00.000Z`, byDay[3].day]).toEqual([from, to.slice(0, 10)]);
  expect((await insightsOf(workflow, 'days: 2')).totals.runs).toBe(2);
});

test('a branch keeps its count when it moves, and is measured only against the versions that have it', async ({
  weft,
}) => {
  const workflow = await weft.create(routingFlow({ '$.n == 1': 'one', '$.n == 2': 'two', '$.n == 3': 'three' }));
  const old = await workflow.publish();
  for (const n of [1, 1, 2, 3]) await workflow.start({ n }).output();
  await workflow.publish(routingFlow({ '$.n == 4': 'four', '$.n==2': 'two', '$.n == 1': 'uno' }));
  for (const n of [1, 9]) await workflow.start({ n }).output();

  const insights = await insightsOf(workflow);
  const ofOld = await insightsOf(workflow, `version: "${old}"`);

  expect(counts(insights)).toEqual([
    ['$.n == 4', 0, 2],
    ['$.n==2', 1, 6],
    ['$.n == 1', 3, 6],
    ['DEFAULT', 1, 6],
    ['$.n == 3', 1, 4],
  ]);
  expect(insights.branches[2]).toMatchObject({ exit: 'branches/2/next', rate: 0.5, current: true });
  expect(insights.branches[4].current).toBe(false);
  expect(insights.node('four')).toMatchObject({ current: true, steps: 0, p50Ms: null, failureRate: null });
  expect(insights.node('one')).toMatchObject({ current: false, steps: 2 });
  expect(counts(ofOld)).toEqual([
    ['$.n == 1', 2, 4],
    ['$.n == 2', 1, 4],
    ['$.n == 3', 1, 4],
    ['DEFAULT', 0, 4],
  ]);
  expect(ofOld.totals.runs).toBe(4);
});

test('an intent is known by its name, whatever its place and description', async ({ weft, model }) => {
  const flow = (...intents) => ({
    id: 'sorting',
    name: 'Sorting',
    nodes: [
      { id: 'start', type: 'start', next: 'sort' },
      {
        id: 'sort',
        type: 'intent',
        model: 'default',
        input: 'Hi',
        intents: intents.map((each) => ({ ...each, next: 'done' })),
      },
      done,
    ],
  });
  model.script('refund');
  const workflow = await weft.publish(flow({ name: 'refund' }, { name: 'praise' }));
  await workflow.start().output();
  await workflow.publish(flow({ name: 'praise' }, { name: 'refund', description: 'Wants money back.' }));
  await workflow.start().output();

  expect(counts(await insightsOf(workflow))).toEqual([
    ['praise', 0, 2],
    ['refund', 2, 2],
  ]);
});

test('rejections, timeouts and error edges are branches too', async ({ weft }) => {
  const review = { dueInMs: '$.due', timeoutNext: 'declined', errorNext: 'declined' };
  const workflow = await weft.publish({ ...approvalFlow(review), stateSchema: { due: { type: 'number' } } });
  const rejected = await workflow.start({ due: DAY }).untilWaiting();
  await rejected.reject();
  await rejected.output();
  for (const due of [0, 0, -1]) await workflow.start({ due }).output();

  const insights = await insightsOf(workflow);

  expect(counts(insights)).toEqual([
    ['NEXT', 0, 4],
    ['REJECTION', 1, 4],
    ['TIMEOUT', 2, 4],
    ['ERROR', 1, 4],
  ]);
  expect(insights.node('review').failed).toBe(1);
});

test('tests of a draft do not count, and nor do their children', async ({ weft, model }) => {
  model.script('fine');
  const child = await weft.publish(chain([ask, done], { id: 'child' }));
  const parent = await weft.publish(chain([{ id: 'call', type: 'subgraph', workflow: 'child' }, done]));
  await parent.start().output();
  await parent.start({}, { draft: true }).output();
  await child.start({}, { draft: true }).output();

  const insights = await insightsOf(child);

  expect([insights.totals.runs, insights.node('ask').steps, insights.node('done').steps]).toEqual([1, 1, 1]);
  expect((await insightsOf(parent)).totals.runs).toBe(1);
});

test('a result that a fork reused or was given does not count', async ({ weft, model }) => {
  model.script('fine');
  const workflow = await weft.publish(chain([ask, { ...ask, id: 'again' }, done]));
  const run = await workflow.start().untilFinished();
  const stepId = (await run.step('again')).id;
  for (const input of [{ stepId }, { stepId, output: { output: 'edited', text: 'edited' } }]) {
    await weft.run((await weft.mutate('runFork', input, 'run { id }')).run).output();
  }

  const insights = await insightsOf(workflow);

  expect([insights.node('ask').steps, insights.node('again').steps, insights.node('done').steps]).toEqual([1, 2, 3]);
});

test('past its bounds it samples the whole window, and then keeps to the newest runs, and says so', async ({
  server,
  weft,
}) => {
  const workflow = await weft.publish(routingFlow({ '$.n == 1': 'one' }));
  await copyRun(server, await workflow.start({ n: 1 }).untilFinished(), 149);
  server.advanceClock(DAY);
  await copyRun(server, await workflow.start({ n: 2 }).untilFinished(), 149);

  const sampled = await insightsOf(workflow);
  server.advanceClock(DAY);
  const newest = await workflow.start({ n: 2 }).untilFinished();
  await copyRun(server, newest, 450);
  const truncated = await insightsOf(workflow);

  expect(sampled).toMatchObject({ totals: { runs: 300 }, truncatedAt: null, sampledRuns: 60 });
  expect(sampled.branches.map(({ taken, of }) => [taken > 5, of])).toEqual([
    [true, 60],
    [true, 60],
  ]);
  expect(truncated).toMatchObject({ totals: { runs: 400 }, truncatedAt: (await newest.read('createdAt')).createdAt });
  expect(counts(truncated)).toEqual([
    ['$.n == 1', 0, 60],
    ['DEFAULT', 60, 60],
  ]);
});

test('a sample stops at its bound on steps, with whole runs', async ({ server, weft }) => {
  const body = {
    nodes: [
      { id: 'pass', type: 'start', next: 'passed' },
      { id: 'passed', type: 'end' },
    ],
  };
  const workflow = await weft.publish(chain([{ id: 'each', type: 'loop', times: 20, body }, done]));
  await copyRun(server, await workflow.start().untilFinished(), 29);

  const insights = await insightsOf(workflow);

  expect([insights.sampledRuns, insights.node('passed').steps]).toEqual([Math.ceil(600 / 43), 14 * 20]);
});

test('it is for those who may read every run, and tests are shown only to who may read the workflow', async ({
  weft,
  stranger,
}) => {
  const workflow = await weft.publish(routingFlow({ '$.n == 1': 'one' }));
  await weft.mutate('roleCreate', { name: 'auditor', permissions: ['runs.read'] });
  await weft.mutate('roleCreate', { name: 'author', permissions: ['workflows.read'] });
  const [runner, author, auditor, viewer] = await Promise.all(
    ['runner', 'author', 'auditor', 'viewer'].map((role) => weft.as(role)),
  );
  const neighbour = await weft.as('admin', { workspaceId: await weft.createWorkspace() });
  await runner.workflow(workflow).start({ n: 1 }).output();

  for (const caller of [runner, author]) {
    await expect(insightsOf(caller.workflow(workflow))).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  for (const caller of [stranger, neighbour]) {
    expect(await caller.workflow(workflow).read('insights { totals { runs } }')).toBeNull();
  }
  expect(counts(await insightsOf(viewer.workflow(workflow)))[0]).toEqual(['$.n == 1', 1, 1]);
  expect(counts(await insightsOf(auditor.workflow(workflow)))[0]).toEqual(['CONDITION', 1, 1]);
});

test('a bad window is refused, an unknown version is null, and an unpublished workflow is empty', async ({ weft }) => {
  const workflow = await weft.create(echoFlow());

  for (const days of [0, 367]) {
    await expect(insightsOf(workflow, `days: ${days}`)).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  }
  expect(await insightsOf(workflow, 'version: "9.9.9"')).toBeNull();
  expect(await insightsOf(workflow)).toMatchObject({ totals: { runs: 0 }, nodes: [], branches: [], advice: [] });
});

test('one operation can ask for a page of workflows, and not for hundreds', async ({ weft }) => {
  await weft.publish(echoFlow());
  const list = (first: number) =>
    weft.query(
      `{ workspace(id: "${weft.workspaceId}") { workflows(first: ${first}) { nodes { insights { totals { runs } } } } } }`,
    );

  expect((await list(100)).workspace.workflows.nodes).toEqual([{ insights: { totals: { runs: 0 } } }]);
  await expect(list(200)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('the example in the docs runs', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  await workflow.start().output();

  const data = await weft.query(blocksOf('docs/insights.md', 'graphql')[0], { workflowId: workflow.id });

  expect(data.workflow.insights.totals.runs).toBe(1);
});
