import { expect } from 'vitest';
import { routeToVersion } from '../../../src/engine/version-routing.js';
import { agentFlow, registerAgent } from '../../support/agents.js';
import { chatWith } from '../../support/chat.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { postRun } from '../../support/http-trigger.js';
import { blocksOf } from '../../support/manual.js';
import { createSchedule, createStillClock } from '../../support/schedules.js';
import { test } from '../../support/weft.js';

const [LIVE, CANARY] = ['1.0.0', '1.0.1'];
const STATE = 'liveVersion { version } canary { percent version { version } }';
const done = { id: 'done', type: 'end' };
const saying = (answer) => chain([{ ...done, output: { answer } }], { stateSchema: { value: { type: 'any' } } });
const versionOf = async (run) => (await (await run).read('version { version }')).version.version;

async function withCanary(weft, canaryPercent, [live, canary] = [saying('old'), saying('new')]) {
  const workflow = await weft.publish(live);
  await workflow.publish(canary, { canaryPercent });
  const change = async (name, more = {}) =>
    (await weft.mutate(name, { workflowId: workflow.id, ...more }, `workflow { ${STATE} }`)).workflow;
  const canaryVersionId = (await workflow.read('canary { version { id } }')).canary.version.id;
  /** Whether a key is among the first `percent`. */
  const isOn = (key, percent = canaryPercent) =>
    routeToVersion({ liveVersionId: 'live', canaryVersionId, canaryPercent: percent }, key) !== 'live';
  const keys = Array.from({ length: 200 }, (_, index) => `user-${index}`);
  return { ...workflow, change, isOn, keys };
}

test('a canary takes its share of keys, and a larger share keeps them', () => {
  const keys = Array.from({ length: 10_000 }, (_, index) => `user-${index}`);
  const on = (canaryPercent, canaryVersionId = 'a') =>
    keys.filter((key) => routeToVersion({ liveVersionId: 'live', canaryVersionId, canaryPercent }, key) !== 'live');
  const [tenth, half] = [on(10), new Set(on(50))];

  expect([0, 1, 10, 50, 100].map((percent) => Math.round(on(percent).length / 100))).toEqual([
    0,
    1,
    10,
    expect.closeTo(50, -0.5),
    100,
  ]);
  expect(tenth.filter((key) => !half.has(key))).toEqual([]);
  expect(on(10, 'b')).not.toEqual(tenth);
});

test('a run is routed by its routing key or else its credential, over GraphQL and HTTP alike', async ({ weft }) => {
  const workflow = await withCanary(weft, 30);
  const runner = await weft.as('runner');
  const start = (options) => versionOf(runner.workflow(workflow).start({}, options));
  const post = async (query) => (await (await postRun(runner, weft, 'flow', { query })).json()).version;
  const both = async (routingKey) => [await start({ routingKey }), await post(`?routingKey=${routingKey}`)];
  const early = workflow.keys.find((key) => workflow.isOn(key));
  const late = workflow.keys.find((key) => !workflow.isOn(key) && workflow.isOn(key, 80));

  expect([await both(early), await both(late)]).toEqual([
    [CANARY, CANARY],
    [LIVE, LIVE],
  ]);
  const own = workflow.isOn(runner.keyId) ? CANARY : LIVE;
  expect([await start({}), await post('')]).toEqual([own, own]);
  expect(await start({ routingKey: early, version: LIVE })).toBe(LIVE);
  await expect(start({ routingKey: early, version: CANARY })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(start({ routingKey: '' })).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'routingKey' });

  expect(await start({ routingKey: late, idempotencyKey: 'once' })).toBe(LIVE);
  await workflow.change('canaryUpdate', { percent: 80 });
  expect([await both(early), await both(late)].flat()).toEqual([CANARY, CANARY, CANARY, CANARY]);
  expect(await start({ routingKey: late, idempotencyKey: 'once' })).toBe(LIVE);
});

test('every turn of a conversation gets the version of that conversation', async ({ weft }) => {
  const workflow = await withCanary(weft, 50);

  for (const seen = new Set(); seen.size < 2;) {
    const chat = chatWith(weft, workflow);
    const versions = [await versionOf(chat.send('One')), await versionOf(chat.send('Two'))];
    expect(versions).toEqual(workflow.isOn(chat.id) ? [CANARY, CANARY] : [LIVE, LIVE]);
    seen.add(versions[0]);
  }
});

test('schedules and agents are routed too, and a parent is pinned to the live version', async ({ launch }) => {
  const clock = createStillClock();
  const { server, weft } = await launch({ clock });
  const workflow = await withCanary(weft, 100);
  const schedule = await createSchedule(weft, workflow);
  await registerAgent(weft, 'helper', { workflowId: workflow.id });
  const asking = await weft.publish(agentFlow({}, [], { id: 'asking' }));
  const call = { id: 'call', type: 'subgraph', workflow: 'flow', outputMapping: { answer: '$.output.answer' } };
  const parent = await weft.publish(chain([call, done], { id: 'parent' }));

  expect(await asking.start().output()).toEqual({ answer: { answer: 'new' } });
  expect(await parent.start().output()).toEqual({ answer: 'old' });
  clock.set('2030-01-01T01:00:00Z');
  await server.runChore('schedules');
  expect(await versionOf((await schedule.runs())[0])).toBe(CANARY);
});

test.for([
  ['canaryPromote', {}, CANARY],
  ['canaryAbort', {}, LIVE],
  ['workflowRollback', { version: LIVE }, LIVE],
  ['workflowRollback', { version: CANARY }, CANARY],
])('%s %j ends a canary, and its runs finish on it', async ([name, more, live], { weft }) => {
  const workflow = await withCanary(weft, 100, [approvalFlow({ answer: 'old' }), approvalFlow({ answer: 'new' })]);
  const inFlight = await workflow.start().untilWaiting();
  await expect(workflow.publish()).rejects.toMatchObject({ code: 'CANARY_ACTIVE' });

  expect(await workflow.change(name, more)).toEqual({ liveVersion: { version: live }, canary: null });
  await inFlight.approve();

  expect(await inFlight.output()).toEqual({ answer: 'new' });
  expect(await versionOf(workflow.start())).toBe(live);
  await expect(workflow.change('canaryPromote')).rejects.toMatchObject({ code: 'NO_CANARY' });
  expect(await workflow.publish()).toBe('1.0.2');
});

test('a canary needs a live version, a percentage and the same callers, and of two at once one begins', async ({
  weft,
}) => {
  const workflow = await weft.create(saying('old'));
  const tryOut = (ir, canaryPercent = 10) => workflow.publish(ir, { canaryPercent });
  await expect(tryOut()).rejects.toMatchObject({ code: 'NOT_PUBLISHED' });
  await workflow.publish();

  await expect(tryOut(undefined, 101)).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'canaryPercent' });
  await expect(tryOut(echoFlow())).rejects.toMatchObject({
    code: 'CANARY_BREAKING',
    message: expect.stringContaining('no longer get the output "answer"'),
  });
  await workflow.save(saying('new'));
  const outcomes = await Promise.allSettled([tryOut(), tryOut()]);

  expect(new Set(outcomes.map(({ value, reason }) => value ?? reason.code))).toEqual(
    new Set([CANARY, 'CANARY_ACTIVE']),
  );
  expect(await workflow.read(STATE)).toEqual({
    liveVersion: { version: LIVE },
    canary: { percent: 10, version: { version: CANARY } },
  });
  await expect(weft.mutate('canaryUpdate', { workflowId: workflow.id, percent: -1 })).rejects.toMatchObject({
    code: 'INPUT_INVALID',
  });
});

test('what a canary needs is in use until it is aborted', async ({ weft, tools }) => {
  const tool = await weft.registerTool(tools.tool('lookup', 'GET /orders'));
  const child = await weft.publish(echoFlow());
  const needy = chain([
    { id: 'look', type: 'tool', toolName: 'lookup' },
    { id: 'call', type: 'subgraph', workflow: 'echo' },
    done,
  ]);
  const workflow = await withCanary(weft, 0, [chain([done]), needy]);
  const deletes = [
    () => weft.mutate('toolDelete', { toolId: tool.id }),
    () => weft.mutate('workflowDelete', { workflowId: child.id }),
  ];

  for (const remove of deletes) await expect(remove()).rejects.toThrow(/IN_USE.*flow 1\.0\.1/);
  await workflow.change('canaryAbort');
  for (const remove of deletes) await remove();
});

test("the page's examples compare the two versions since the canary began, for who may read every run", async ({
  weft,
  model,
}) => {
  const [diff, publish, compare, ...untested] = blocksOf('docs/releases.md', 'graphql');
  await weft.registerModel(model.model('priced', { inputUsdPerMillion: 1000, outputUsdPerMillion: 1000 }));
  model.script('Fine');
  const workflow = await weft.publish(saying('old'));
  const variables = { workflowId: workflow.id };
  await workflow.start().untilFinished();

  const ask = { id: 'ask', type: 'llm', model: 'priced', promptTemplate: 'Hello' };
  const check = {
    id: 'check',
    type: 'condition',
    branches: [{ when: '$.value == 1', next: 'done' }],
    defaultNext: 'bad',
  };
  await workflow.save({
    ...saying('new'),
    nodes: chain([ask, check, saying('new').nodes[1], { id: 'bad', type: 'end', failWith: 'No' }]).nodes,
  });
  expect((await weft.query(diff, variables)).workflowDiff.suggestedVersion).toBe('1.1.0');
  expect((await weft.query(publish, variables)).workflowPublish.userErrors).toEqual([]);
  const compared = async () => (await weft.query(compare, variables)).workflow.canary.comparison;
  expect((await compared()).live).toEqual({ runs: 0, failureRate: null, p95DurationMs: null, meanCostUsd: null });

  const runs = await Promise.all(
    [1, 1, 1, 2].map((value) => workflow.start({ value }, { version: '1.1.0' }).untilFinished()),
  );
  await workflow.start({}, { version: LIVE }).untilFinished();
  await weft.mutate('runFork', { stepId: (await runs[3].step('check')).id });
  const { usage } = await runs[0].read('usage { costUsd }');

  expect(usage.costUsd).toBeGreaterThan(0);
  expect(await compared()).toEqual({
    canary: {
      runs: 4,
      failureRate: 0.25,
      p95DurationMs: expect.any(Number),
      meanCostUsd: expect.closeTo(usage.costUsd, 9),
    },
    live: { runs: 1, failureRate: 0, p95DurationMs: expect.any(Number), meanCostUsd: 0 },
  });
  await weft.mutate('roleCreate', {
    name: 'own-runs',
    description: 'Sees no other run',
    permissions: ['workflows.read', 'runs.start'],
  });
  await expect((await weft.as('own-runs')).query(compare, variables)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect((await weft.as('runner')).workflow(workflow).read('canary { percent }')).rejects.toMatchObject({
    code: 'FORBIDDEN',
  });
  expect(untested).toEqual([]);
});
