import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { approvalFlow, chain } from '../support/flows.js';

const poll = (read) => expect.poll(read, { timeout: 60_000 });
const pathOf = (weft, run) => `/w/${weft.workspaceId}/runs/${run.id}`;
const rowOf = (within, nodeId) => within.getByRole('button', { name: new RegExp(`^${nodeId} `) });
const untilStatus = (page, status) => page.getByRole('status', { name: 'Run status' }).getByText(status).waitFor();

async function openStep(within, nodeId) {
  await rowOf(within, nodeId).click();
  return within.getByRole('group', { name: `Step ${nodeId}`, exact: true });
}

function gate() {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  return { held, release };
}

/** How many steps and events reach the page, over HTTP and over its socket. */
function countTransfers(page) {
  const counts = { steps: 0, events: 0 };
  page.on('response', async (response) => {
    const text = response.url().endsWith('/graphql') ? await response.text().catch(() => '') : '';
    counts.steps += text.split('"stp_').length - 1;
  });
  page.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => (counts.events += Number(payload.includes('"runEvents"')))),
  );
  return counts;
}

const riskFlow = () =>
  chain(
    [
      {
        id: 'rate',
        type: 'llm',
        model: 'default',
        promptTemplate: 'Rate {{order}}',
        timeoutMs: 300_000,
        outputMapping: { risk: '$.output' },
      },
      { id: 'route', type: 'condition', branches: [{ when: "$.risk == 'low'", next: 'paid' }], defaultNext: 'review' },
      { id: 'review', type: 'human', title: 'Refund it?', next: 'checked' },
      { id: 'checked', type: 'end', output: { outcome: 'checked' } },
      { id: 'paid', type: 'end', output: { outcome: 'paid' } },
    ],
    { name: 'Refund', stateSchema: { order: { type: 'string' } } },
  );

const loopOf = (id, times, nodes, rest = {}) => ({
  id,
  type: 'loop',
  times,
  body: { nodes: [{ id: `${id}_start`, type: 'start', next: nodes[0].id }, ...nodes] },
  ...rest,
});

test('a run is watched live, explained, approved, run again with an edit, and saved as a case', async ({
  weft,
  model,
  open,
}) => {
  const [first, second, third] = [gate(), gate(), gate()];
  model.script(
    { text: ['A false start', first.held], cut: 'reset' },
    { text: ['<b>high</b>', second.held, ' risk', third.held] },
  );
  const workflow = await weft.publish(riskFlow());
  const run = await workflow.start({ order: 'A-1' });
  const page = await open(weft, 'about:blank');
  const sockets = [];
  await page.routeWebSocket(/graphql/, (socket) => void sockets.push(socket, socket.connectToServer()));
  await page.goto(pathOf(weft, run));
  const trace = page.getByRole('region', { name: 'Trace' });

  await trace.getByText('A false start').waitFor();
  first.release();
  await trace.getByText('<b>high</b>', { exact: true }).waitFor();
  for (const socket of sockets) await socket.close({ code: 4000 });
  await trace.getByText('The server could not be reached').waitFor();
  second.release();
  await trace.getByText('<b>high</b> risk', { exact: true }).waitFor();
  await page.locator('.react-flow').getByText('<b>high</b> risk', { exact: true }).waitFor();
  third.release();
  await untilStatus(page, 'Waiting');

  const route = await openStep(trace, 'route');
  await route.getByText('$.risk = "<b>high</b> risk"').waitFor();
  expect(await route.getByRole('listitem').allTextContents()).toEqual([
    expect.stringContaining('Not taken'),
    'OtherwiseTakenLeads to review',
  ]);
  await trace.getByRole('button', { name: 'Approve', exact: true }).click();
  await untilStatus(page, 'Completed');
  await trace.getByText('"outcome": "checked"').waitFor();

  await trace.getByRole('button', { name: 'Save as test case' }).click();
  await page.getByRole('dialog').getByLabel('Name').fill('High risk');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText('“High risk” passes').waitFor();
  await page.getByRole('button', { name: 'Done' }).click();
  expect((await workflow.read('cases { nodes { name } }')).cases.nodes).toEqual([{ name: 'High risk' }]);

  const rate = await openStep(trace, 'rate');
  await rate.getByText('2 attempts').waitFor();
  await rate.getByText('10 tokens in, 5 out').waitFor();
  await rate.getByRole('tab', { name: 'State' }).click();
  await poll(() => rate.getByRole('group', { name: 'risk' }).textContent()).toBe('riskBeforenullAfter<b>high</b> risk');
  await rate.getByRole('button', { name: 'Edit output and run from here' }).click();
  await page.getByRole('dialog').getByLabel('output', { exact: true }).fill('low');
  await page.getByRole('button', { name: 'Run from here', exact: true }).click();
  await trace.getByText('"outcome": "paid"').waitFor();
  await rowOf(trace, 'rate').getByText('Mocked').waitFor();
  const fork = weft.run({ id: new URL(page.url()).pathname.split('/').at(-1) });
  expect(await fork.read('forkedFrom { id } output')).toEqual({
    forkedFrom: { id: run.id },
    output: { outcome: 'paid' },
  });
  expect(model.requests).toHaveLength(2);

  await page.getByRole('link', { name: 'rate in the original run' }).click();
  await rate.getByText('2 attempts').waitFor();

  await workflow.save(JSON.parse(JSON.stringify(riskFlow()).replace('"outcome":"paid"', '"outcome":"drafted"')));
  await rate.getByRole('button', { name: 'Edit output and run from here' }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Use the current draft').check();
  await dialog.getByText('JSON', { exact: true }).click();
  await dialog.getByLabel('Output').fill('{ "answer": "low" }');
  await dialog.getByRole('button', { name: 'Run from here' }).click();
  await dialog.getByText('must be shaped like the result').waitFor();
  expect(await dialog.getByLabel('Output').inputValue()).toBe('{ "answer": "low" }');
  await dialog.getByLabel('Output').fill('{ "output": "low" }');
  await dialog.getByRole('button', { name: 'Run from here' }).click();
  await trace.getByText('"outcome": "drafted"').waitFor();

  const viewed = await open(await weft.as('viewer'), `${pathOf(weft, run)}?node=rate`);
  await viewed.getByRole('group', { name: 'Step rate' }).getByText('2 attempts').waitFor();
  expect(await viewed.getByRole('button', { name: /from here|Save as test case/ }).count()).toBe(0);
});

test('a runner goes through passes and child runs, cancels, and resumes a failure until it is erased', async ({
  server,
  weft,
  model,
  open,
}) => {
  await weft.publish(approvalFlow());
  const inner = loopOf(
    'inner',
    2,
    [
      { id: 'ask', type: 'subgraph', workflow: 'approval', next: 'asked' },
      { id: 'asked', type: 'end' },
    ],
    { itemAs: 'part', indexAs: 'at', next: 'passed' },
  );
  const workflow = await weft.publish(
    chain([
      { id: 'rate', type: 'llm', model: 'default', promptTemplate: 'Rate it' },
      loopOf('outer', 2, [inner, { id: 'passed', type: 'end' }]),
      { id: 'done', type: 'end' },
    ]),
  );
  model.script({ status: 401, body: 'No' }, 'Fine');
  const runner = await weft.as('runner');
  const failed = await runner.workflow(workflow).start();
  const { hint } = await failed.error();
  const page = await open(runner, pathOf(weft, failed), { colorScheme: 'dark' });
  const trace = page.getByRole('region', { name: 'Trace' });

  await trace.getByText(hint).waitFor();
  await trace.getByRole('button', { name: 'Show what failed' }).click();
  await poll(() => trace.getByRole('listitem').count()).toBe(1);
  await (await openStep(trace, 'rate')).getByRole('button', { name: 'Run again from here' }).click();
  expect(await page.getByText(/Edit output|Use the current draft|Save as test case/).count()).toBe(0);
  await page.getByRole('button', { name: 'Run from here', exact: true }).click();

  await trace.getByText('Your roles do not let you decide').waitFor();
  const passes = await openStep(await openStep(trace, 'outer'), 'inner');
  await weft.run({ id: new URL(page.url()).pathname.split('/').at(-1) }).approve();
  await passes.getByRole('button', { name: 'Next pass' }).click();
  await passes.getByRole('list', { name: 'Steps of pass 2' }).waitFor();
  const review = rowOf(await openStep(passes, 'ask'), 'review');
  await review.getByRole('img', { name: 'Waiting' }).waitFor();
  await trace.getByRole('button', { name: 'Cancel run' }).click();
  await page.getByRole('button', { name: 'Cancel the run' }).click();
  await untilStatus(page, 'Cancelled');
  await review.getByRole('img', { name: 'Terminated' }).waitFor();

  server.advanceClock(8 * 86_400_000);
  await server.runChore('retention');
  await page.getByRole('link', { name: 'rate in the original run' }).click();
  await trace.getByText('The details of this run have been erased').waitFor();
  await trace.getByRole('group', { name: 'Step rate' }).getByText('The message has been deleted').waitFor();
  expect(await page.getByRole('button', { name: /from here/ }).count()).toBe(0);

  await page.goto(pathOf(weft, await workflow.start()));
  await page.getByText('There is no such run').waitFor();
});

test('a run of 10,000 steps is followed and opened with a small part of its steps and events', async ({
  weft,
  model,
  open,
}) => {
  const { held, release } = gate();
  model.script({ text: ['Ready', held] });
  const workflow = await weft.publish(
    chain([
      { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Ready?', timeoutMs: 300_000 },
      loopOf('each', 5000, [{ id: 'passed', type: 'end' }]),
      { id: 'done', type: 'end', output: { all: true } },
    ]),
  );
  const run = await workflow.start();
  const page = await open(weft, 'about:blank');
  const counts = countTransfers(page);
  const trace = page.getByRole('region', { name: 'Trace' });
  await page.goto(pathOf(weft, run));
  await trace.getByText('Ready', { exact: true }).waitFor();
  release();
  await untilStatus(page, 'Completed');
  await trace.getByText('10,004 steps').waitFor();

  expect((await run.read('lastEvent')).lastEvent).toBeGreaterThan(20_000);
  expect(counts.events).toBeGreaterThan(0);
  expect(counts.events).toBeLessThan(5000);
  expect(counts.steps).toBeLessThan(1000);

  Object.assign(counts, { steps: 0, events: 0 });
  await page.goto(`${pathOf(weft, run)}?node=passed`);
  await rowOf(trace.getByRole('list', { name: 'Selected step' }), 'passed')
    .getByText('pass 5,000')
    .waitFor();
  const loop = await openStep(trace, 'each');
  await loop.getByLabel('Pass of each').fill('4321');
  await openStep(loop.getByRole('list', { name: 'Steps of pass 4321' }), 'passed');
  await poll(() => new URL(page.url()).searchParams.get('node')).toBe('passed');
  const stepId = new URL(page.url()).searchParams.get('step');
  expect(await run.read(`step(id: "${stepId}") { iteration }`)).toEqual({ step: { iteration: [4320] } });

  expect(counts.events).toBe(0);
  expect(counts.steps).toBeGreaterThan(0);
  expect(counts.steps).toBeLessThan(50);
});
