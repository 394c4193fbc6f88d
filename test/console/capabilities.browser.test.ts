import { expect } from 'vitest';
import { test } from '../support/browser.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { startMcpServer } from '../support/mcp-server.js';
import { reply } from '../support/tool-server.js';

const poll = (read) => expect.poll(read, { timeout: 60_000 });
const button = (within, name) => within.getByRole('button', { name, exact: true });
const field = (page, label) => page.getByRole('dialog').getByLabel(new RegExp(`^${label}( \\*)?$`));
const go = (page, name) => page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name }).click();

async function fill(page, values) {
  for (const [label, value] of Object.entries(values)) await field(page, label).fill(value);
}

async function choose(page, name, option) {
  await page.getByRole('combobox', { name, exact: true }).click({ force: true });
  await page.getByRole('option', { name: option, exact: true }).click();
}

async function submit(page, name) {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

async function tryIt(page, name, values, expected) {
  await button(page, `Try ${name}`).click();
  await fill(page, values);
  await button(page, 'Try').click();
  await page.getByRole('dialog').getByRole('status').getByText(expected).first().waitFor();
  await submit(page, 'Close');
}

test('a developer registers, tries, edits and deletes models and tools', async ({ weft, model, tools, open }) => {
  model.script('Hello <b>there</b>');
  tools.route('GET /orders/:id', ({ path }) => (path.endsWith('7') ? { total: 42 } : reply(503, 'Down')));
  await weft.operator.registerModel(model.model('shared'));
  const page = await open(await weft.member('developer'), '/models');

  await button(page, 'Register model').click();
  await fill(page, { Name: 'default', Model: 'scripted', 'Base URL': model.baseUrl, 'API key': 'sk-a-long-secret' });
  await button(page, 'Register').click();
  await page.getByText('is already registered').waitFor();
  await fill(page, { Name: 'writer' });
  await submit(page, 'Register');
  await button(page, 'Edit writer').click();
  await fill(page, { Model: 'newer' });
  await submit(page, 'Save');
  await tryIt(page, 'writer', { Prompt: 'Greet' }, 'Hello <b>there</b>');
  expect(model.requests).toMatchObject([
    { headers: { authorization: 'Bearer sk-a-long-secret' }, body: { model: 'newer' } },
  ]);
  const shared = page.getByRole('row').filter({ hasText: 'Global' });
  expect(await shared.getByRole('button').allInnerTexts()).toEqual(['Try']);

  await weft.publish(
    chain(
      [
        { id: 'ask', type: 'llm', model: 'writer', promptTemplate: 'Hi' },
        { id: 'done', type: 'end' },
      ],
      { id: 'greeter' },
    ),
  );
  await button(page, 'Delete writer').click();
  await button(page, 'Delete').click();
  await page.getByRole('alert').getByText('greeter').waitFor();
  await submit(page, 'Cancel');
  await button(page, 'Delete default').click();
  await submit(page, 'Delete');
  expect((await weft.query('{ models { nodes { name } } }')).models.nodes).toEqual([
    { name: 'writer' },
    { name: 'shared' },
  ]);

  await go(page, 'Tools');
  await button(page, 'Register tool').click();
  await button(page, 'Add').click();
  await fill(page, {
    Name: 'order',
    URL: `${tools.url}/orders/{id}`,
    'Name 1': 'X-Api-Key',
    'Value 1': 'another-secret',
    'Input schema': '{"type": "object", "properties": {"id": {"type": "string", "title": "Order"}}}',
  });
  await submit(page, 'Register');
  await tryIt(page, 'order', { Order: '7' }, '"total": 42');
  await button(page, 'Edit order').click();
  await button(page, 'Remove the stored Headers').click();
  await submit(page, 'Save');
  await tryIt(page, 'order', { Order: '8' }, 'HTTP_ERROR');
  expect(tools.calls.map(({ headers }) => headers['x-api-key'])).toEqual(['another-secret', undefined]);

  await button(page, 'Import from OpenAPI').click();
  const paths = { '/stock': { get: { operationId: 'stock' }, head: { operationId: 'peek' } } };
  await fill(page, { Document: JSON.stringify({ openapi: '3.1.0', paths }), 'Base URL': tools.url, Prefix: 'shop_' });
  await submit(page, 'Import');
  await page.getByRole('alert').getByText('peek').waitFor();
  await button(page, 'Edit shop_stock').waitFor();
  const builtIn = page.getByRole('row').filter({ hasText: 'Built in' }).first();
  expect(await builtIn.getByRole('button').allInnerTexts()).toEqual(['Try']);

  const reader = await open(await weft.member('configurator'), '/tools?find=order');
  await reader.getByRole('link', { name: 'order', exact: true }).waitFor();
  expect(await reader.getByRole('main').getByRole('button').count()).toBe(0);
  await reader.getByRole('link', { name: 'order', exact: true }).click();
  await reader.getByRole('dialog').getByText('"title": "Order"').waitFor();
});

test('MCP servers, connections and agents, and what the operator shares', async ({
  weft,
  tools,
  open,
  onTestFinished,
}) => {
  const mcp = await startMcpServer([{ name: 'find' }]);
  onTestFinished(mcp.close);
  tools.route('POST /hook', {});
  await weft.publish(echoFlow());
  const page = await open(weft, '/mcp-servers');

  await button(page, 'Register MCP server').click();
  await fill(page, { Name: 'crm', URL: mcp.url });
  await submit(page, 'Register');
  mcp.offer([{ name: 'find' }, { name: 'add' }]);
  await button(page, 'Refresh crm').click();
  await page.getByRole('cell', { name: '2', exact: true }).waitFor();
  await tryIt(page, 'crm', {}, 'crm_add');

  await go(page, 'Agents');
  await button(page, 'Register agent').click();
  await fill(page, { Name: 'echoer' });
  await choose(page, 'Workflow', 'Flow');
  await submit(page, 'Register');
  await tryIt(page, 'echoer', { Input: '{"value": "ping"}' }, '"value": "ping"');

  const operator = await open(weft.operator, '/connections');
  await button(operator, 'Register connection').click();
  await choose(operator, 'Type', 'Webhook');
  await fill(operator, { Name: 'alerts', URL: `${tools.url}/hook`, 'Signing secret': 'sixteen-characters-or-more' });
  await submit(operator, 'Register');
  await button(operator, 'Edit alerts').waitFor();

  await go(page, 'Connections');
  await tryIt(page, 'alerts', { Recipient: 'desk' }, 'messageId');
  expect(tools.callsTo('POST /hook')).toMatchObject([{ body: { to: ['desk'] } }]);
  expect(await button(page, 'Edit alerts').count()).toBe(0);
});

test('a knowledge base is filled, shows how indexing went, and is searched', async ({ weft, open }) => {
  const page = await open(weft, '/knowledge');
  await button(page, 'Create knowledge base').click();
  await fill(page, { Name: 'handbook' });
  await submit(page, 'Create');
  await page.getByRole('link', { name: 'handbook' }).click();

  const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
  await page
    .locator('input[type=file]')
    .setInputFiles([file('refunds.txt', 'Refunds take five days.'), file('blank.txt', ' ')]);
  await button(page, 'Paste text').click();
  await fill(page, { Name: 'shipping', Text: 'Parcels leave <i>daily</i>.' });
  await submit(page, 'Add');
  await poll(() => page.getByRole('cell', { name: 'Indexed' }).count()).toBe(2);
  await page.getByRole('cell', { name: /^Failed ./ }).waitFor();

  await button(page, 'Delete blank.txt').click();
  await submit(page, 'Delete');
  await page.getByText('All 2').waitFor();
  await page.getByRole('tab', { name: 'Search' }).click();
  await page.getByRole('searchbox', { name: 'Query' }).fill('parcel');
  await page.keyboard.press('Enter');
  await page.getByRole('article').waitFor();
  expect(await page.getByRole('article').innerText()).toMatch(/shipping.*Score \d.*Parcels leave <i>daily<\/i>/s);

  const reader = await open(await weft.member('configurator'), page.url().split('?')[0]);
  await reader.getByText('refunds.txt').waitFor();
  expect(await reader.getByRole('main').getByRole('button').count()).toBe(0);
});

test('the list of runs is live, is filtered by its address, and holds still when busy', async ({ weft, open }) => {
  const [echo, approval] = [await weft.publish(echoFlow({ name: 'Echo' })), await weft.publish(approvalFlow())];
  const page = await open(weft, `/w/${weft.workspaceId}/runs`);
  await page.getByText('No runs yet').waitFor();
  const waiting = await approval.start();
  await page.getByRole('cell', { name: 'Waiting' }).waitFor();

  let reads = 0;
  page.on('request', (request) => request.postData()?.includes('query RunList') && reads++);
  while (!(await button(page, 'Show the latest').isVisible())) await echo.start().untilFinished();
  for (let more = 0; more < 5; more++) await echo.start().untilFinished();
  expect(reads).toBeLessThanOrEqual(6);

  await choose(page, 'Status', 'Waiting');
  await page.keyboard.press('Escape');
  await page.waitForURL(/status=WAITING/);
  await poll(() => page.getByRole('row').count()).toBe(2);
  const viewer = await open(await weft.member('viewer'), page.url());
  const link = viewer.getByRole('row').getByRole('link');
  expect(await link.getAttribute('href')).toBe(`/w/${weft.workspaceId}/runs/${waiting.id}`);
  expect(await viewer.getByRole('row').getByRole('button').count()).toBe(0);

  await button(page, `Cancel ${waiting.id}`).click();
  await submit(page, 'Cancel the run');
  await viewer.getByText('No run matches').waitFor();
  expect(await waiting.read('status')).toEqual({ status: 'CANCELLED' });

  const runner = await open(await weft.member('runner'), `/w/${weft.workspaceId}/workflows/${echo.id}/runs`);
  await runner.getByText('No runs yet').waitFor();
  await button(runner, 'Run').click();
  await runner
    .getByRole('dialog')
    .getByRole('button', { name: /^(Run|Start)/ })
    .click();
  await runner.waitForURL(/runs\/run_/);
  await runner.goBack();
  await runner.getByRole('cell', { name: 'Completed' }).waitFor();
});

test('a schedule is made from a preset, changed, paused and deleted', async ({ server, weft, open }) => {
  const workflow = await weft.publish(echoFlow({ stateSchema: { value: { type: 'string' } } }));
  const read = async () => (await workflow.read('schedules { nodes { cron timeZone input paused } }')).schedules.nodes;
  const page = await open(weft, `/w/${weft.workspaceId}/schedules`, { timezoneId: 'Europe/Paris' });

  await button(page, 'New schedule').click();
  await choose(page, 'Workflow', 'Flow');
  await choose(page, 'Repeat', 'Every week');
  await choose(page, 'On', 'Friday');
  await fill(page, { Name: 'Report', At: '07:30', '[Vv]alue': 'sales' });
  await submit(page, 'Create');
  expect(await read()).toEqual([
    { cron: '30 7 * * 5', timeZone: 'Europe/Paris', input: { value: 'sales' }, paused: false },
  ]);
  await page.getByTitle('Show the next ticks').click();
  await poll(() => page.getByText(/^Friday, .*7:30/).count()).toBe(5);
  await page.keyboard.press('Escape');

  await button(page, 'Edit Report').click();
  await choose(page, 'Repeat', 'By a cron expression');
  await fill(page, { Expression: '0 0 30 2 *' });
  await button(page, 'Save').click();
  await page.getByText('never fires').waitFor();
  await fill(page, { Expression: '*/2 * * * * *' });
  await submit(page, 'Save');
  await poll(
    async () => (await server.runChore('schedules'), page.getByRole('link', { name: /^Last run/ }).count()),
  ).toBe(1);
  await button(page, 'Pause Report').click();
  await button(page, 'Resume Report').waitFor();
  expect(await read()).toMatchObject([{ input: { value: 'sales' }, paused: true }]);

  const viewer = await open(await weft.member('viewer'), page.url());
  await viewer.getByText('Paused').waitFor();
  expect(await viewer.getByRole('main').getByRole('button').count()).toBe(0);

  await button(page, 'Delete Report').click();
  await submit(page, 'Delete');
  expect(await read()).toEqual([]);
});

test('GraphiQL queries and subscribes as the viewer, and keeps no copy of the credential', async ({ weft, open }) => {
  const run = await (await weft.publish(echoFlow())).start();
  const member = await weft.member('viewer');
  const page = await open(member, '/api');
  const href = await page.getByRole('link', { name: 'Open GraphiQL' }).getAttribute('href');
  const policy = (await page.goto(href)).headers()['content-security-policy'];
  expect(policy).toMatch(/^default-src 'none'; script-src 'self'; /);

  await page.getByText('permissions').click();
  await page.keyboard.press('Control+Enter');
  await page.getByText('workflows.read').waitFor();
  await page.keyboard.press('Control+A');
  await page.keyboard.insertText(`subscription { runEvents(runId: "${run.id}") { type } }`);
  await page.keyboard.press('Control+Enter');
  await page.getByText('RUN_FINISHED').waitFor();

  const stored = await page.evaluate('[...Object.entries(localStorage), ...Object.entries(sessionStorage)]');
  expect(stored.filter(([, value]) => value.includes(member.key)).map(([key]) => key)).toEqual(['weft.credential']);
});
