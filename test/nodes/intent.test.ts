import { expect } from 'vitest';
import { test } from '../support/weft.js';

const intents = [
  { name: 'refund', description: 'Wants money back', next: 'billing' },
  { name: '查询订单', next: 'orders' },
];

function flow(keys = {}) {
  const sort = { id: 'sort', type: 'intent', model: 'default', input: '$.question', intents, ...keys };
  const ends = ['billing', 'orders', ...('defaultNext' in keys ? ['other'] : [])];
  return {
    id: 'support',
    name: 'Support',
    stateSchema: { question: { type: 'string', input: true, default: 'Where is it?' } },
    nodes: [
      { id: 'start', type: 'start', next: 'sort' },
      { outputMapping: { intent: '$.intent' }, retry: { backoffMs: 1 }, ...sort },
      ...ends.map((id) => ({ id, type: 'end', output: { team: id, intent: '$.intent' } })),
    ],
  };
}

test('the model sees the intents, and its choice is a branch in the trace', async ({ weft, model }) => {
  model.script('查询订单');
  const workflow = await weft.publish(flow({ instructions: 'We sell {{ "tea" }}.' }));

  const run = await workflow.start();

  expect(await run.output()).toEqual({ team: 'orders', intent: '查询订单' });
  expect(model.requests[0].body.messages).toEqual([
    { role: 'system', content: expect.stringMatching(/refund: Wants money back.*查询订单.*We sell tea\./s) },
    { role: 'user', content: 'Where is it?' },
  ]);
  expect(await run.step('sort')).toMatchObject({
    output: { intent: '查询订单' },
    usage: { inputTokens: 10 },
    branches: [
      { when: 'refund', taken: false, next: ['billing'] },
      { when: '查询订单', taken: true, next: ['orders'] },
    ],
  });
  expect((await run.untilEvent('BRANCH_TAKEN')).text).toBe('查询订单');
});

test('a name counts however it is dressed, and anything else takes the default', async ({ weft, model }) => {
  const workflow = await weft.publish(flow({ defaultNext: 'other' }));
  const chosen = [
    ' **Refund**.',
    '```json\n{"intent": "refund"}\n```',
    'Money.\nIntent: refund',
    '<think>查询订单</think>refund',
  ];

  for (const reply of [...chosen, 'none_of_these', 'This is not a refund']) {
    model.script(reply);
    const expected = chosen.includes(reply) ? { team: 'billing', intent: 'refund' } : { team: 'other', intent: null };
    expect({ reply, ...(await workflow.start().output()) }).toEqual({ reply, ...expected });
  }
});

test('with no default, a reply that names no intent is asked for again, and then fails', async ({ weft, model }) => {
  model.script('a complaint');
  const workflow = await weft.publish(flow());

  expect(await workflow.start().error()).toMatchObject({ code: 'NO_BRANCH_TAKEN', nodeId: 'sort' });
  expect(model.requests[1].body.messages.slice(2)).toEqual([
    { role: 'assistant', content: 'a complaint' },
    { role: 'user', content: expect.stringContaining('refund or 查询订单') },
  ]);
});

test('a mock chooses the branch', async ({ weft, model }) => {
  const workflow = await weft.create(flow());

  const run = await workflow.start({}, { draft: true, mocks: { sort: { intent: 'refund' } } });

  expect(await run.output()).toEqual({ team: 'billing', intent: 'refund' });
  expect(model.requests).toEqual([]);
});

test.for([
  [{ name: 'Refund', next: 'orders' }, 'IR_INVALID', 'name'],
  [{ name: 7, next: 'orders' }, 'IR_INVALID', 'name'],
  [{ name: 'praise', next: 'nowhere' }, 'EDGE_TARGET_UNKNOWN', 'next'],
] as const)('a further intent %j cannot be published', async ([intent, code, key], { weft, model }) => {
  const workflow = await weft.create(flow({ model: model.model().name, intents: [...intents, intent] }));

  expect((await workflow.read()).draft.diagnostics).toMatchObject([{ code, path: `/nodes/1/intents/2/${key}` }]);
});
