import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'vitest';
import { runModel, startCall } from '../../support/calls.js';
import { createGate } from '../../support/loopback.js';
import { hang, reply, startToolServer } from '../../support/tool-server.js';
import { test as base } from '../../support/weft.js';

const inputSchema = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] };

/** `lookup` is idempotent, and `pay` is not. */
async function registerShop(weft, tools) {
  tools.route('/orders/:id', { total: 45 });
  tools.route('/payments', { paid: true });
  await weft.registerTool(tools.tool('lookup', 'GET /orders/{id}', { description: 'Finds an order', inputSchema }));
  await weft.registerTool(tools.tool('pay', 'POST /payments'));
}

const test = base.extend({
  shop: async ({ weft, tools }, use) => {
    await registerShop(weft, tools);
    await use(tools);
  },
});

const node = { type: 'llm', model: 'default', promptTemplate: 'Hello', tools: ['lookup', 'pay'] };
const lookup = ['lookup', { id: 'A-1' }];
const pay = ['pay', { amount: 45 }];
const often = { retry: { maxAttempts: 3, backoffMs: 1 } };
const toolEvents = async (run) => (await run.events()).flatMap(({ type, text }) => (type === 'TOOL_CALL' ? text : []));

test('the model calls tools until it answers, and the trace shows each round', async ({ weft, model, shop }) => {
  model.script({ reasoning: 'Look first.', text: 'One moment.', calls: [lookup] }, { calls: [pay, pay] }, 'Paid');

  const { run, answer } = await runModel(weft, node);

  expect(model.requests[0].body.tools[0]).toEqual({
    type: 'function',
    function: { name: 'lookup', description: 'Finds an order', parameters: inputSchema },
  });
  expect(model.requests[1].body.messages.slice(1)).toEqual([
    {
      role: 'assistant',
      content: 'One moment.',
      reasoning_content: 'Look first.',
      tool_calls: [{ id: 'id-0', type: 'function', function: { name: 'lookup', arguments: '{"id":"A-1"}' } }],
    },
    { role: 'tool', tool_call_id: 'id-0', content: '{"total":45}' },
  ]);
  const paid = { tool: 'pay', input: { amount: 45 }, result: { paid: true } };
  expect((await run.step('call')).output.rounds).toEqual([
    { text: 'One moment.', calls: [{ tool: 'lookup', input: { id: 'A-1' }, result: { total: 45 } }] },
    { text: '', calls: [paid, paid] },
  ]);
  expect(answer).toMatchObject({ output: 'Paid', usage: { inputTokens: 30, outputTokens: 15 } });
  expect(await toolEvents(run)).toEqual(['lookup', 'pay', 'pay']);
  expect(new Set([...shop.calls, ...model.requests].map(({ headers }) => headers['idempotency-key'])).size).toBe(6);
});

test('Anthropic gets its thinking back, and all results of a round in one turn', async ({ weft, model, shop }) => {
  await weft.registerModel(model.model('claude', { provider: 'ANTHROPIC' }));
  shop.route('/payments', reply(402, 'No funds'));
  model.script({ reasoning: 'Both.', calls: [lookup, ['pay', '']] }, 'Not paid');

  await runModel(weft, { ...node, model: 'claude' });

  const { tools, messages } = model.requests[1].body;
  expect(tools[0]).toEqual({ name: 'lookup', description: 'Finds an order', input_schema: inputSchema });
  expect(messages.slice(1).map(({ content }) => content)).toEqual([
    [
      { type: 'thinking', thinking: 'Both.', signature: 'signed' },
      { type: 'tool_use', id: 'id-0', name: 'lookup', input: { id: 'A-1' } },
      { type: 'tool_use', id: 'id-1', name: 'pay', input: {} },
    ],
    [
      { type: 'tool_result', tool_use_id: 'id-0', content: '{"total":45}', is_error: false },
      { type: 'tool_result', tool_use_id: 'id-1', content: expect.stringContaining('No funds'), is_error: true },
    ],
  ]);
});

test('calls that share an index and end with "stop" are each made', async ({ weft, model, shop }) => {
  const calls = ['A', 'B'].map((id) => ({ index: 0, id, function: { name: 'lookup', arguments: `{"id":"${id}"}` } }));
  const event = { choices: [{ delta: { tool_calls: calls }, finish_reason: 'stop' }] };
  model.script({ status: 200, body: `data: ${JSON.stringify(event)}\n\n` }, 'Done');

  await runModel(weft, node);

  expect(shop.calls.map(({ path }) => path)).toEqual(['/orders/A', '/orders/B']);
});

test('a tool whose name providers would refuse is offered under another', async ({ weft, model, shop }) => {
  await weft.registerTool(shop.tool('查订单', 'GET /orders/{id}'));
  model.script(({ body }) => ({ calls: [[body.tools[0].function.name, { id: 'A-1' }]] }), 'Done');

  const { answer } = await runModel(weft, { tools: ['查订单'] });

  expect(model.requests[0].body.tools[0].function.name).toMatch(/^[\w-]{1,64}$/);
  expect(answer.rounds[0].calls).toMatchObject([{ tool: '查订单', result: { total: 45 } }]);
});

test('bad calls and ordinary failures are told to the model', async ({ weft, model, shop }) => {
  const closed = await startToolServer();
  await closed.close();
  await weft.registerTool(closed.tool('down', 'POST /payments'));
  shop.route('/orders/:id', hang);
  const calls = [['pay', { amount: 1 }], ['down', '{"id":'], ['lookup', {}], lookup, ['down', {}]];
  model.script({ calls }, 'Sorry');

  const { answer } = await runModel(weft, { tools: ['lookup', 'down'], toolTimeoutMs: 500 });

  const told = model.requests[1].body.messages.slice(2).map(({ content }) => JSON.parse(content).error);
  const causes = ['no tool "pay"', 'JSON object', "required property 'id'", 'within 500 ms', 'refused'];
  expect(told).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(answer.text).toBe('Sorry');
  expect(shop.callsTo('/payments')).toEqual([]);
});

test("a tool's time is not the model's silence", async ({ weft, model, shop }) => {
  shop.route('/payments', () => delay(1500, { paid: true }));
  model.script({ calls: [pay] }, 'Paid');

  expect((await runModel(weft, { ...node, timeoutMs: 1000 })).answer.text).toBe('Paid');
});

test.for([
  ['wants tools after its last round', { calls: [pay] }, 'TOOL_ROUND_LIMIT', 2],
  ['runs out of tokens in a call', { calls: [['pay', '']], finishReason: 'length' }, 'MODEL_OUT_OF_TOKENS', 0],
  ['asks for too many calls at once', { calls: Array(65).fill(pay) }, 'LIMIT_EXCEEDED', 0],
])('a model that %s fails the step', async ([, script, code, payments], { weft, model, shop }) => {
  model.script(script);

  expect((await runModel(weft, { ...node, ...often, maxToolRounds: 2 })).error.code).toBe(code);
  expect(shop.calls).toHaveLength(payments);
});

test('retries go on after the last round, also when the answer did not fit', async ({ weft, model, shop }) => {
  model.script({ calls: [pay] }, 'Paid', { calls: [lookup] }, { status: 500 }, '{"paid": 45}');

  const { run, answer } = await runModel(weft, { ...node, ...often, outputSchema: { type: 'object' } });

  const [failed, last] = model.requests.slice(3).map(({ body }) => body.messages);
  expect(last).toEqual(failed);
  expect(last.map(({ role }) => role).join(' ')).toBe('system user assistant tool assistant user assistant tool');
  expect(answer.output).toEqual({ paid: 45 });
  expect(shop.calls.map(({ path }) => path)).toEqual(['/payments', '/orders/A-1']);
  expect((await run.read()).usage).toMatchObject({ inputTokens: 40, outputTokens: 20 });
});

test.for([
  ['times out', hang],
  ['loses its connection', (_call, response) => void response.destroy()],
])('a tool that may not be repeated and %s is never called again', async ([, route], { weft, model, shop }) => {
  shop.route('/payments', route);
  model.script({ calls: [pay] });
  const retry = { maxAttempts: 3, on: ['OUTCOME_UNKNOWN', 'TIMEOUT', 'CONNECTION_FAILED'] };

  const { run, error } = await runModel(weft, { ...node, retry, toolTimeoutMs: 500 });

  expect(error).toMatchObject({ code: 'OUTCOME_UNKNOWN', message: expect.stringContaining('"pay"') });
  expect(await run.step('call')).toMatchObject({ attempts: 1, usage: { inputTokens: 10 } });
  expect(shop.calls).toHaveLength(1);
});

test('sensitive values in rounds are masked', async ({ weft, model, shop }) => {
  const card = '4111-2222-3333-4444';
  model.script({ calls: [['pay', { card, pin: '731' }]] }, 'Paid');
  const fields = { card: { type: 'string', sensitive: true }, pin: { type: 'string', sensitive: true } };

  const { run } = await runModel(weft, { ...node, promptTemplate: '{{card}} {{pin}}' }, { card, pin: '731' }, fields);

  expect(shop.calls[0].body).toEqual({ card, pin: '731' });
  expect((await run.step('call')).output.rounds[0].calls[0].input).toEqual({ card: '[sensitive]', pin: '[sensitive]' });
  expect(JSON.stringify(await run.events())).not.toContain(card);
});

async function launchShop({ launch, model, tools }) {
  const { server, weft } = await launch();
  await weft.registerModel(model.model());
  await registerShop(weft, tools);
  return { server, weft };
}

test('a restart between rounds repeats no call and no recorded reply', async ({ launch, model, tools }) => {
  const { server, weft } = await launchShop({ launch, model, tools });
  const receipt = 'r'.repeat(100_000);
  tools.route('/payments', { receipt });
  model.script({ calls: [lookup, pay] }, { text: [createGate().opened] }, 'Paid');
  const run = await startCall(weft, node);
  await model.untilRequest(2);

  await server.restart();

  expect((await run.output()).answer.rounds[0].calls[1].result).toEqual({ receipt });
  expect(model.requests[2].body).toEqual(model.requests[1].body);
  expect(tools.calls).toHaveLength(2);
  expect(await toolEvents(run)).toEqual(['lookup', 'pay']);
  expect((await run.read()).usage).toMatchObject({ inputTokens: 20, outputTokens: 10 });
});

test('a stopping worker waits for a call that may not be repeated, and no longer', async ({ launch, model, tools }) => {
  const { server, weft } = await launchShop({ launch, model, tools });
  const payment = createGate();
  tools.route('/payments', () => payment.opened.then(() => ({ paid: true })));
  model.script({ calls: [pay] }, { text: [createGate().opened] }, 'Done');
  const run = await startCall(weft, node);
  await tools.untilCall('/payments');
  // The end of this one's call shows that the worker has stopped waiting for whatever may be repeated.
  await startCall(weft, node);
  const bystander = await model.untilRequest(2);

  const restarting = server.restart();
  await bystander.aborted;
  payment.open();
  await restarting;

  expect((await run.output()).answer.rounds[0].calls).toMatchObject([{ result: { paid: true } }]);
  expect((await run.step('call')).attempts).toBe(2);
  expect(tools.calls).toHaveLength(1);
});

test.for([
  ['pay', '/payments', pay, 1],
  ['lookup', '/orders/:id', lookup, 2],
])(
  'when the result of %s cannot be committed, the next hold repeats only what it may',
  async ([, route, call, calls], { launch, model, tools }) => {
    const { server, weft } = await launchShop({ launch, model, tools });
    const { db } = server.services;
    const { withTenant } = db;
    tools.route(route, () => {
      if (tools.calls.length > 1) return {};
      db.withTenant = () => {
        db.withTenant = withTenant;
        return Promise.reject(new Error('The database is away'));
      };
      broken.open();
      return {};
    });
    const broken = createGate();
    const started = createGate();
    model.script(() => started.opened.then(() => ({ calls: [call] })), 'Done');
    const run = await startCall(weft, node);

    started.open();
    await broken.opened;
    await expect.poll(() => db.withTenant, { timeout: 10_000 }).toBe(withTenant);

    expect(await run.error()).toBeNull();
    expect((await run.step('call')).attempts).toBe(calls);
    expect(await toolEvents(run)).toEqual([call[0]]);
    expect(tools.calls).toHaveLength(calls);
    expect(new Set(tools.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  },
);
