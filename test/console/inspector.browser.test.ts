import { expect } from 'vitest';
import duplicates from '../../examples/plugin/duplicates.mjs';
import { kit } from '../../src/nodes/plugins/kit.js';
import { remoteAgent } from '../support/agents.js';
import { consoleTestWith } from '../support/browser.js';
import { registerConnection, startMailServer } from '../support/connections.js';
import { createBase } from '../support/knowledge.js';

const { z } = kit;
const plugin = duplicates(kit);
const parcel = kit.defineNodeType({
  type: 'parcel',
  description: 'Has keys of every shape.',
  config: z.strictObject({
    delivery: z.discriminatedUnion('by', [
      z.strictObject({ by: z.literal('post'), weight: z.number() }),
      z.strictObject({ by: z.literal('courier'), weight: z.number(), express: z.boolean().default(false) }),
    ]),
    prices: z.record(z.string(), z.number()).optional(),
    labels: z.array(z.enum(['fragile', 'cold'])).optional(),
  }),
  effect: 'none',
});
const test = consoleTestWith({ ...plugin, nodeTypes: [...plugin.nodeTypes, parcel] });

const start = (next) => ({ id: 'start', type: 'start', next });
const inputSchema = { type: 'object', properties: { orderId: { type: 'string' } }, required: ['orderId'] };

/** Opens the editor on a new draft, with one node selected. */
async function inspect({ weft, open }, ir, node, client = weft) {
  const workflow = await weft.create({ id: 'flow', name: 'Flow', ...ir });
  const page = await open(client, `/w/${weft.workspaceId}/workflows/${workflow.id}${node ? `?node=${node}` : ''}`);
  const panel = page.getByRole('region', { name: 'Inspector' });
  const read = async () => (await workflow.read('draft { ir }')).draft.ir;
  return {
    workflow,
    page,
    panel,
    group: (name, within = panel) => within.getByRole('group', { name, exact: true }),
    saved: (pick) => expect.poll(async () => pick(await read()), { timeout: 30_000 }),
    select: (id) => page.locator(`.react-flow__node[data-id="${id}"]`).dispatchEvent('click'),
    pick: async (input, name) => {
      await input.click();
      await page.getByRole('option', { name }).click();
      await input.blur();
    },
  };
}

const button = (within, name) => within.getByRole('button', { name, exact: true });

test('a tool, a prompt and a condition are set up without writing JSON', async ({ weft, open, tools, model: _ }) => {
  const outputSchema = { type: 'object', properties: { total: { type: 'number' } } };
  await weft.registerTool(tools.tool('orderLookup', 'GET /orders/{orderId}', { inputSchema, outputSchema }));
  const { page, panel, group, saved, select, pick } = await inspect(
    { weft, open },
    {
      stateSchema: { orderId: { type: 'string', required: true }, risk: { type: 'string', enum: ['low', 'high'] } },
      nodes: [
        start('look'),
        { id: 'look', type: 'tool', toolName: 'gone', colour: 'red' },
        { id: 'ask', type: 'llm', model: 'default', next: 'route' },
        { id: 'route', type: 'condition', branches: [{ when: 'len($.orderId)>3', next: 'done' }] },
        { id: 'done', type: 'end' },
      ],
    },
    'look',
  );

  const tool = panel.getByRole('combobox', { name: 'Tool' });
  await expect.poll(() => tool.getAttribute('aria-invalid'), { timeout: 60_000 }).toBe('true');
  expect(await tool.inputValue()).toBe('gone');
  await pick(tool, 'orderLookup');
  await button(panel, 'Add orderId').click();
  await button(group('Save the result'), 'Add field').click();
  await page.keyboard.type('total');
  await panel.getByLabel('Value of total').pressSequentially('$.tot');
  await page.keyboard.press('Enter');
  await pick(panel.getByRole('combobox', { name: 'Next' }), 'ask');
  await panel.getByRole('button', { name: 'Advanced' }).click();
  await panel.getByLabel('Max attempts').fill('3');
  await saved((ir) => ir.nodes[1]).toEqual({
    id: 'look',
    type: 'tool',
    toolName: 'orderLookup',
    colour: 'red',
    inputMapping: { orderId: '$.orderId' },
    outputMapping: { total: '$.result.total' },
    next: 'ask',
    retry: { maxAttempts: 3 },
  });
  await button(panel, 'Remove colour').click();
  await panel.getByLabel('Max attempts').clear();
  await saved((ir) => Object.keys(ir.nodes[1])).toEqual([
    'id',
    'type',
    'toolName',
    'inputMapping',
    'outputMapping',
    'next',
  ]);

  await select('ask');
  await panel.getByLabel('Prompt', { exact: true }).pressSequentially('Rate {{ to');
  await page.keyboard.press('Enter');
  await page.keyboard.type('.');
  await panel.getByRole('button', { name: 'More options' }).click();
  await panel.getByLabel('Temperature').pressSequentially('1.05');
  const id = panel.getByLabel('Id', { exact: true });
  await id.fill('route');
  await id.press('Enter');
  await panel.getByText('Another node has this id.').waitFor();
  await id.fill('rate');
  await id.press('Enter');
  await saved((ir) => ir.nodes.slice(1, 3)).toMatchObject([
    { next: 'rate' },
    { id: 'rate', promptTemplate: 'Rate {{ total }}.', temperature: 1.05 },
  ]);
  expect(await id.evaluate((input) => input === document.activeElement)).toBe(true);

  await select('route');
  await group('Branch 1').getByText('This cannot be shown as rules.').waitFor();
  await button(panel, 'Add branch').click();
  const branch = group('Branch 2');
  const field = (name) => group(name, branch).getByLabel('Field', { exact: true });
  const value = (name) => group(name, branch).getByLabel('Value');
  await pick(field('Rule 1'), '$.total');
  await branch.getByLabel('Operator').selectOption('is more than');
  await value('Rule 1').pressSequentially('-1.50');
  await button(branch, 'Add group').click();
  await pick(field('Rule 2.1'), '$.risk');
  await pick(value('Rule 2.1'), 'high');
  await button(group('Group 2', branch), 'Add rule').click();
  await pick(field('Rule 2.2'), '$.orderId');
  await value('Rule 2.2').fill('007');
  await pick(branch.getByRole('combobox', { name: 'Next' }), 'done');
  await button(panel, 'Move Branch 2 up').click();
  await saved((ir) => ir.nodes[3].branches).toEqual([
    { when: "$.total > -1.5 && ($.risk == 'high' || $.orderId == '007')", next: 'done' },
    { when: 'len($.orderId)>3', next: 'done' },
  ]);
});

test("the state, a loop's body and plugins' nodes have forms too", async ({ weft, open }) => {
  const { page, panel, group, saved, select, pick } = await inspect(
    { weft, open },
    {
      stateSchema: { score: { type: 'number' } },
      nodes: [
        { id: 'start', type: 'start' },
        {
          id: 'each',
          type: 'loop',
          over: '$.orders',
          itemAs: 'order',
          body: {
            nodes: [
              { id: 'pass', type: 'start', next: 'tidy' },
              { id: 'tidy', type: 'dedupe', texts: '' },
            ],
          },
        },
        { id: 'send', type: 'parcel', delivery: { by: 'post', weight: 2 } },
      ],
      edges: [{ from: 'start', to: 'each' }],
    },
  );

  await button(panel, 'Details of score').click();
  await pick(panel.getByRole('combobox', { name: 'Reducer' }), 'max');
  await button(panel, 'Details of score').click();
  await button(panel, 'Add field').click();
  await page.keyboard.type('score');
  await panel.getByText('That name is taken. It is not saved yet.').waitFor();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('orders');
  await panel.getByLabel('Type of orders').selectOption('List');
  await button(panel, 'Details of orders').click();
  await panel.getByRole('switch', { name: 'Required' }).check();
  await panel.getByLabel('Type of the items of orders').selectOption('Object');
  await button(panel, 'Details of the items of orders').click();
  await button(panel, 'Add property').click();
  await page.keyboard.type('__proto__');
  await saved((ir) => JSON.stringify(ir.stateSchema)).toBe(
    '{"score":{"type":"number","reducer":"max"},"orders":{"type":"array","required":true,' +
      '"items":{"type":"object","properties":{"__proto__":{"type":"string"}}}}}',
  );

  await select('each');
  await button(panel, 'tidy').click();
  await panel.getByRole('button', { name: 'Kind of value' }).click();
  await page.getByRole('menuitem', { name: 'List' }).click();
  await button(panel, 'Add item').click();
  await panel.getByLabel('Item 1', { exact: true }).pressSequentially('$.order.');
  await page.keyboard.press('Enter');
  await panel.getByLabel('Threshold').fill('2');
  await saved((ir) => ir.nodes[1].body.nodes[1]).toMatchObject({ texts: ['$.order.__proto__'], threshold: 2 });
  await expect.poll(() => panel.getByLabel('Threshold').getAttribute('aria-invalid'), { timeout: 30_000 }).toBe('true');

  await select('send');
  await panel.getByRole('combobox', { name: 'Delivery' }).selectOption('courier');
  await panel.getByRole('switch', { name: 'Express' }).check();
  await button(panel, 'Add label').click();
  await button(group('Prices'), 'Add key').click();
  await page.keyboard.type('1');
  await panel.getByLabel('Value of 1').fill('4.5');
  await saved((ir) => ir.nodes[2]).toMatchObject({
    delivery: { by: 'courier', weight: 2, express: true },
    labels: ['fragile'],
    prices: { 1: 4.5 },
  });

  await select('start');
  await panel.getByRole('heading', { name: 'Start' }).waitFor();
  await pick(panel.getByRole('combobox', { name: 'Next' }), 'send');
  await saved((ir) => [ir.nodes[0].next, ir.edges.length]).toEqual(['send', 1]);
  await pick(panel.getByRole('combobox', { name: 'Next' }), 'End the path here');
  await saved((ir) => [ir.nodes[0].next, ir.edges]).toEqual([[], []]);
});

test('agents, knowledge bases and the connections that suit a node are offered', async ({ weft, open, tools }) => {
  await remoteAgent(weft, tools, 'helper', { inputSchema });
  await createBase(weft, { name: 'manuals' });
  await registerConnection(weft, 'shop', { http: { baseUrl: tools.url } });
  await registerConnection(weft, 'mail', { smtp: (await startMailServer()).smtp });
  const nodes = ['agent', 'rag', 'http', 'notify', 'sql'].map((type) => ({ id: type, type }));
  const { page, panel, saved, select } = await inspect({ weft, open }, { nodes: [start('agent'), ...nodes] }, 'agent');

  async function pickOnly(id, label, name) {
    await select(id);
    await page.waitForURL(new RegExp(`node=${id}`));
    await panel.getByRole('combobox', { name: label }).click();
    await page.getByRole('option', { name }).waitFor();
    expect(await page.getByRole('listbox').getByRole('option').count()).toBe(1);
    await page.getByRole('option', { name }).click();
  }
  await pickOnly('agent', 'Agent', 'helper');
  await button(panel, 'Add orderId').click();
  await pickOnly('rag', 'Knowledge base', 'manuals');
  await pickOnly('http', 'Connection', 'shop');
  await pickOnly('notify', 'Connection', 'mail');
  await select('sql');
  await panel.getByPlaceholder('There is none to choose yet').waitFor();
  await saved((ir) => ir.nodes.slice(1, 5)).toMatchObject([
    { agent: 'helper', inputMapping: { orderId: expect.any(String) } },
    { knowledgeBase: 'manuals' },
    { connection: 'shop' },
    { connection: 'mail' },
  ]);
});

const review = {
  stateSchema: { amount: { type: 'number', required: true } },
  nodes: [
    start('review'),
    {
      id: 'review',
      type: 'human',
      title: 'Pay {{amount}}?',
      inputMapping: { amount: { $expr: '$.amount * 2' }, kept: { $literal: '$.x' } },
      form: { granted: { type: 'number', required: true, default: '$.amount' } },
      assignees: { roles: ['approver'] },
      next: ['child'],
      rejectNext: [],
    },
    { id: 'child', type: 'subgraph', workflow: 'refund', next: 'look' },
    { id: 'look', type: 'tool', toolName: 'similarity', retry: 'twice' },
  ],
};

test("looking changes nothing, and a child's versions and inputs are offered", async ({ weft, open }) => {
  const child = await weft.create({
    id: 'refund',
    name: 'Refund',
    stateSchema: review.stateSchema,
    nodes: [start([])],
  });
  const version = await child.publish();
  const { panel, saved, select, pick } = await inspect({ weft, open }, review, 'review');

  await button(panel, 'Details of granted').click();
  expect(await panel.getByLabel('Default', { exact: true }).inputValue()).toBe('$.amount');
  await select('look');
  expect(await panel.getByLabel('Retry', { exact: true }).inputValue()).toBe('"twice"');
  await select('child');
  await pick(panel.getByRole('combobox', { name: 'Version' }), version);
  await button(panel, 'Add amount').click();

  const changed = { ...review.nodes[2], version, inputMapping: { amount: '$.amount' } };
  await saved((ir) => ir).toEqual({ id: 'flow', name: 'Flow', ...review, nodes: review.nodes.with(2, changed) });
});

test('a viewer reads the settings, is offered no edit, and asks for no capability', async ({ weft, open }) => {
  const { page, panel, select } = await inspect({ weft, open }, review, 'review', await weft.member('viewer'));
  const asked = [];
  page.on('request', (request) => asked.push(request.postData() ?? ''));

  await button(panel, 'Details of granted').click();
  expect(await panel.getByRole('button', { name: /^(Add|Remove|Move|Kind of)/ }).count()).toBe(0);
  expect(await panel.locator(':is(input, textarea, select):enabled:not([readonly], [type=hidden])').count()).toBe(0);
  await select('look');
  expect(await panel.getByRole('combobox', { name: 'Tool' }).inputValue()).toBe('similarity');
  expect(asked.filter((body) => body.includes('query Inspector'))).toEqual([]);
});
