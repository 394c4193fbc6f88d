import { expect } from 'vitest';
import { approvalFlow, echoFlow } from '../support/flows.js';
import { STEP } from '../support/run-handle.js';
import { test } from '../support/weft.js';

const PAGE = 'nodes { id } pageInfo { hasNextPage endCursor }';

test('a page of 50 runs with their steps takes as many queries as a page of 5', async ({ server, weft }) => {
  const workflows = [];
  for (let index = 0; index < 10; index++) workflows.push(await weft.publish({ ...approvalFlow(), id: `w${index}` }));
  const runs = await Promise.all(Array.from({ length: 50 }, (_, index) => workflows[index % 10].start()));
  for (const run of runs) await run.untilWaiting();

  async function read(first) {
    const { workspace } = await weft.query(`{
      workspace(id: "${weft.workspaceId}") {
        runs(first: ${first}) {
          nodes {
            input output ir error { code } version { version ir } pendingApprovals { title form }
            workflow { key liveVersion { version } draft { diagnostics { code } } }
            steps(first: 20) { nodes { ${STEP} } }
          }
        }
      }
    }`);
    expect(workspace.runs.nodes.map(({ steps }) => steps.nodes.length)).toEqual(Array(first).fill(2));
  }
  async function queriesOf(first) {
    // A worker's own queries would be counted too. Three connections leave one for transactions, so that
    // which of two loaders fills a cache is not a race.
    await server.restart({ worker: false, database: { ...server.location, connections: 3 } });
    const cold = await server.countQueries(() => read(first));
    return { cold, warm: await server.countQueries(() => read(first)) };
  }
  const few = await queriesOf(5);
  const many = await queriesOf(50);

  await server.restart();
  expect(few.warm).toBeGreaterThan(0);
  expect(many).toEqual(few);
});

test('pages run newest first, and a row that arrives between them shifts nothing', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const [a, b, c] = [await workflow.start(), await workflow.start(), await workflow.start()];

  const { runs: first } = await workflow.read(`runs(first: 2) { ${PAGE} }`);
  await workflow.start();
  const { runs: second } = await workflow.read(`runs(first: 2, after: "${first.pageInfo.endCursor}") { ${PAGE} }`);

  expect(first).toMatchObject({ nodes: [{ id: c.id }, { id: b.id }], pageInfo: { hasNextPage: true } });
  expect(second).toMatchObject({ nodes: [{ id: a.id }], pageInfo: { hasNextPage: false } });
});

test('steps are paged in the order in which they began, also twice in one query', async ({ weft }) => {
  const run = await (await weft.publish(echoFlow())).start().untilFinished();
  const page = 'nodes { nodeId } pageInfo { hasNextPage endCursor }';
  const { steps } = await run.read(`steps(first: 1) { ${page} }`);

  const { rest, all } = await run.read(
    `rest: steps(first: 1, after: "${steps.pageInfo.endCursor}") { ${page} } all: steps { ${page} }`,
  );

  expect(steps).toMatchObject({ nodes: [{ nodeId: 'start' }], pageInfo: { hasNextPage: true } });
  expect(rest).toMatchObject({ nodes: [{ nodeId: 'done' }], pageInfo: { hasNextPage: false } });
  expect(all.nodes).toEqual([...steps.nodes, ...rest.nodes]);
});

test.for([
  ['first: 501', 'LIMIT_EXCEEDED', '500'],
  ['first: -1', 'INPUT_INVALID', 'first'],
  ['after: "\\u0000"', 'INPUT_INVALID', 'after'],
])('a page with %s is refused', async ([page, code, mention], { weft }) => {
  const run = await (await weft.publish(echoFlow())).start();
  const refusal = { code, message: expect.stringContaining(mention) };

  await expect(run.read(`steps(${page}) { ${PAGE} }`)).rejects.toMatchObject(refusal);
  await expect(weft.query(`{ workspaces(${page}) { ${PAGE} } }`)).rejects.toMatchObject(refusal);
});

test('a later mutation of a request sees what an earlier one changed', async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());
  const start = `runStart(input: { workflowId: $id }) { run { workflow { liveVersion { version } } } }`;

  const { before, after } = await weft.query(
    `mutation ($id: ID!) { before: ${start} workflowPublish(input: { workflowId: $id }) { __typename } after: ${start} }`,
    { id: workflow.id },
  );

  expect([before, after].map(({ run }) => run.workflow.liveVersion.version)).toEqual(['1.0.0', '1.0.1']);
});
