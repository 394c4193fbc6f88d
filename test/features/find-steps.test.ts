import { expect } from 'vitest';
import { approvalFlow, chain } from '../support/flows.js';
import { test } from '../support/weft.js';

const body = (nodes) => ({ nodes });

/** Twelve outer passes. The first has an inner loop of three passes, and the others skip it. */
const nestedFlow = () =>
  chain([
    {
      id: 'outer',
      type: 'loop',
      times: 12,
      body: body([
        { id: 'each', type: 'start', next: 'first' },
        { id: 'first', type: 'condition', branches: [{ when: '$.index == 0', next: 'inner' }], defaultNext: 'rest' },
        {
          id: 'inner',
          type: 'loop',
          times: 3,
          itemAs: 'part',
          indexAs: 'at',
          body: body([
            { id: 'deep', type: 'start', next: 'deepest' },
            { id: 'deepest', type: 'end' },
          ]),
          next: 'rest',
        },
        { id: 'rest', type: 'end' },
      ]),
    },
    { id: 'done', type: 'end' },
  ]);

async function find(weft, run, filter, page = {}) {
  const text = `query ($id: ID!, $filter: StepFilter, $first: Int, $after: String) { run(id: $id) {
    steps(filter: $filter, first: $first, after: $after) {
      nodes { id nodeId iteration passCount } pageInfo { hasNextPage endCursor }
    } } }`;
  return (await weft.query(text, { id: run.id, filter, ...page })).run.steps;
}

const places = ({ nodes }) => nodes.map(({ nodeId, iteration }) => [nodeId, ...iteration].join(' '));

test('steps are filtered by level, pass, node and status, a page at a time', async ({ weft }) => {
  const run = await (await weft.publish(nestedFlow())).start().untilFinished();

  const top = await find(weft, run, { topLevel: true });
  expect(top.nodes.map(({ nodeId, passCount }) => `${nodeId} ${passCount}`)).toEqual(['start 0', 'outer 12', 'done 0']);
  const passOf = (loop, index) => find(weft, run, { pass: { loopStepId: loop.id, index } });
  const first = await passOf(top.nodes[1], 0);
  expect(places(first)).toEqual(['each 0', 'first 0', 'inner 0', 'rest 0']);
  expect(first.nodes[2].passCount).toBe(3);
  expect(places(await passOf(first.nodes[2], 2))).toEqual(['deep 0 2', 'deepest 0 2']);
  expect(places(await passOf(top.nodes[1], 1))).toEqual(['each 1', 'first 1', 'inner 1', 'rest 1']);
  expect(places(await passOf(top.nodes[1], -1))).toEqual([]);

  const skipped = { nodeId: 'inner', status: ['SKIPPED'], topLevel: false };
  const page = await find(weft, run, skipped, { first: 9 });
  const next = await find(weft, run, skipped, { first: 9, after: page.pageInfo.endCursor });
  expect([page.nodes.length, page.pageInfo.hasNextPage, next.pageInfo.hasNextPage]).toEqual([9, true, false]);
  expect(places(next)).toEqual(['inner 10', 'inner 11']);
  expect(places(await find(weft, run, { nodeId: 'no\0node' }))).toEqual([]);
});

test('a run is summed up by node, and its events go on from its last', async ({ weft }) => {
  const looped = await (await weft.publish(nestedFlow())).start().untilFinished();
  const { nodes } = await looped.read('nodes { nodeId stepCount exits latestStep { status iteration } }');
  expect((await looped.read('nodes(first: 1) { nodeId }')).nodes).toEqual([{ nodeId: nodes[0].nodeId }]);
  await expect(looped.read('nodes(first: 0) { nodeId }')).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  expect(nodes.slice(3, 5)).toEqual([
    {
      nodeId: 'first',
      stepCount: 12,
      exits: ['branches/0/next', 'defaultNext'],
      latestStep: { status: 'COMPLETED', iteration: [11] },
    },
    { nodeId: 'inner', stepCount: 1, exits: ['next'], latestStep: { status: 'COMPLETED', iteration: [0] } },
  ]);

  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const waiting = await run.read('lastEvent workspaceId nodes { latestStep { status } }');
  expect(waiting.workspaceId).toBe(weft.workspaceId);
  expect(waiting.nodes.map(({ latestStep }) => latestStep.status)).toEqual(['COMPLETED', 'WAITING']);
  await run.approve();
  const events = await run.events({ after: waiting.lastEvent });
  expect(events[0].type).toBe('RUN_RESUMED');
  const ended = await run.read('lastEvent nodes { nodeId stepCount exits latestStep { status } }');
  expect(ended.lastEvent).toBe(events.at(-1).sequence);
  expect(ended.nodes).toContainEqual({
    nodeId: 'declined',
    stepCount: 0,
    exits: [],
    latestStep: { status: 'SKIPPED' },
  });
});

test('a run leads only to its own steps, also when many are read at once', async ({ weft }) => {
  const workflow = await weft.publish(nestedFlow());
  const runner = await weft.as('runner');
  const others = await workflow.start().untilFinished();
  const own = await runner.workflow(workflow).start().untilFinished();
  const loopOf = async (run) => (await find(weft, run, { nodeId: 'outer' })).nodes[0].id;
  const [ownLoop, othersLoop] = [await loopOf(own), await loopOf(others)];

  expect(
    await own.read(`a: step(id: "${ownLoop}") { nodeId } b: step(id: "${othersLoop}") { id } c: step(id: "x") { id }`),
  ).toEqual({ a: { nodeId: 'outer' }, b: null, c: null });
  await expect(find(runner, own, { pass: { loopStepId: othersLoop, index: 0 } })).rejects.toMatchObject({
    code: 'INPUT_INVALID',
  });

  const { runs } = await workflow.read(`runs(first: 2) { nodes {
    nodes { latestStep { id } } steps(filter: { nodeId: "outer" }, first: 5) { nodes { id } } } }`);
  expect(runs.nodes.map(({ steps }) => steps.nodes)).toEqual([[{ id: ownLoop }], [{ id: othersLoop }]]);
  expect(runs.nodes.map(({ nodes }) => nodes[1].latestStep.id)).toEqual([ownLoop, othersLoop]);
});
