import { expect } from 'vitest';
import { runModel, startCall } from '../../support/calls.js';
import { chain } from '../../support/flows.js';
import { createGate } from '../../support/loopback.js';
import { test } from '../../support/weft.js';

const twice = { retry: { backoffMs: 1 } };
const events = (...all) => ({ status: 200, body: all.map((event) => `data: ${event}\n\n`).join('') });
const delta = (fields, finish_reason = null) => JSON.stringify({ choices: [{ delta: fields, finish_reason }] });

test('the rendered messages are sent in order, and recorded', async ({ weft, model }) => {
  model.script('Hi');
  const node = {
    systemTemplate: 'Answer like {"score": 1}',
    messages: [{ role: 'assistant', template: 'I am {{who}}' }],
    promptTemplate: '{{question}}',
    inputMapping: { who: 'Weft' },
    temperature: 0,
    maxTokens: 20,
  };

  const { run, answer } = await runModel(weft, node, { question: '{{who}}?' }, { question: { type: 'string' } });

  const messages = [
    { role: 'system', content: 'Answer like {"score": 1}' },
    { role: 'assistant', content: 'I am Weft' },
    { role: 'user', content: '{{who}}?' },
  ];
  expect(model.requests[0].body).toMatchObject({ model: 'scripted', messages, temperature: 0, max_tokens: 20 });
  expect((await run.step('call')).input).toEqual({ messages });
  const usage = { inputTokens: 10, outputTokens: 5, costUsd: null };
  expect(answer).toEqual({ output: 'Hi', text: 'Hi', reasoning: null, usage });
});

test('a node with no message cannot be published', async ({ weft, model }) => {
  const workflow = await weft.create(chain([{ id: 'ask', type: 'llm', model: model.model().name }]));

  const { draft } = await workflow.read();

  expect(draft.diagnostics).toMatchObject([{ code: 'IR_INVALID', severity: 'ERROR', nodeId: 'ask' }]);
});

test('tokens are events before the reply ends, and cancelling aborts it', async ({ weft, model }) => {
  model.script({ text: ['<think>hm</think>', 'Hel', createGate().opened] });
  const run = await startCall(weft, { type: 'llm', model: 'default', promptTemplate: 'Hello', timeoutMs: 600_000 });

  expect((await run.untilEvent('TOKEN')).text).toBe('Hel');
  await run.cancel();
  await model.requests[0].aborted;
});

test('a character split across chunks arrives whole', async ({ weft, model }) => {
  model.script({ text: ['风险', '很低🙂'], splitBytes: true });

  expect((await runModel(weft)).answer.text).toBe('风险很低🙂');
});

test.for([
  ['a <think> block', { text: ['<thi', 'nk>small order</think>\n', 'low'] }],
  ['what precedes a lone closing tag', { text: ['small order\n</thi', 'nk>\n\nlow'] }],
  ['reasoning_content', { reasoning: 'small order', text: 'low' }],
  ['reasoning', events(delta({ reasoning: 'small order' }), delta({ content: 'low' }, 'stop'))],
])('%s is kept apart from the answer', async ([, script], { weft, model }) => {
  model.script(script);

  expect((await runModel(weft)).answer).toMatchObject({ output: 'low', reasoning: 'small order' });
});

test('a reply that does not fit is shown to the model with the reason, and both attempts count', async ({
  weft,
  model,
}) => {
  model.script('it depends', 'Low');
  const node = { outputMapping: { answer: '$.output' }, ...twice };

  const { run, answer } = await runModel(weft, node, {}, { answer: { type: 'string', enum: ['low', 'high'] } });

  const [first, second] = model.requests;
  expect(answer).toBe('low');
  expect(second.body.messages).toEqual([
    { role: 'user', content: 'Hello' },
    { role: 'assistant', content: 'it depends' },
    { role: 'user', content: expect.stringContaining('low or high') },
  ]);
  expect(second.headers['idempotency-key']).not.toBe(first.headers['idempotency-key']);
  expect((await run.read()).usage).toMatchObject({ inputTokens: 20, outputTokens: 10 });
});

test.for([
  ['a 429', { status: 429 }, 'HTTP_ERROR'],
  ['a 500', { status: 500 }, 'HTTP_ERROR'],
  ['a stream that ends early', { text: 'lo', cut: 'end' }, 'MODEL_REPLY_INVALID'],
  ['a broken connection', { text: 'lo', cut: 'reset' }, 'CONNECTION_FAILED'],
  ['a provider that gives up', { text: 'lo', finishReason: 'error' }, 'MODEL_REPLY_INVALID'],
  ['a web page', { status: 200, body: '<html>' }, 'MODEL_REPLY_INVALID'],
  ['an event that is not JSON', events('{oops', delta({}, 'stop')), 'MODEL_REPLY_INVALID'],
  ['an error event', events('{"error":{"message":"Overloaded"}}'), 'MODEL_REPLY_INVALID'],
  ['content that is not text', events(delta({ content: 5 }), delta({}, 'stop')), 'MODEL_REPLY_INVALID'],
])('%s is asked again by the engine alone', async ([, script, code], { weft, model }) => {
  model.script(script);

  const { error } = await runModel(weft, twice);

  expect(error).toMatchObject({ code, nodeId: 'call', message: expect.stringContaining('"default"') });
  const [first, ...later] = model.requests.map(({ body, headers }) => [body, headers['idempotency-key']]);
  expect(later).toEqual([first]);
});

test.for([
  ['a refused key', { status: 401 }, 'HTTP_ERROR'],
  ['a content filter', { text: 'lo', finishReason: 'content_filter' }, 'MODEL_REFUSED'],
  ['reasoning that uses up maxTokens', { text: '<think>well', finishReason: 'length' }, 'MODEL_OUT_OF_TOKENS'],
])('%s is not asked again', async ([, script, code], { weft, model }) => {
  model.script(script);

  expect((await runModel(weft, twice)).error.code).toBe(code);
  expect(model.requests).toHaveLength(1);
});

test.for([
  ['the registered prices', { model: 'gpt-4o-mini', inputUsdPerMillion: 2, outputUsdPerMillion: 10 }, undefined, 0.007],
  ['registered prices of zero', { inputUsdPerMillion: 0, outputUsdPerMillion: 0 }, undefined, 0],
  ['the list price', { model: 'gpt-4o-mini' }, undefined, 0.00045],
  ['nothing, if no tokens were counted', { model: 'gpt-4o-mini' }, null, null],
])('cost comes from %s', async ([, registration, usage = { input: 1000, output: 500 }, cost], { weft, model }) => {
  model.script({ text: 'Hi', usage });
  await weft.registerModel(model.model('priced', registration));

  const { answer } = await runModel(weft, { model: 'priced' });

  expect(answer.usage.costUsd).toEqual(cost === null ? null : expect.closeTo(cost, 9));
});

const outputSchema = { type: 'object', properties: { score: { type: 'integer' } }, required: ['score'] };

test('an outputSchema is told to the model, and the JSON after its reasoning is the output', async ({
  weft,
  model,
}) => {
  model.script('<think>{"score": 1}</think>Here it is:\n```json\n{"score": 85}\n```\nSee [1].');

  const { answer } = await runModel(weft, { outputSchema, systemTemplate: 'Be fair.' });

  const [system, user] = model.requests[0].body.messages;
  expect(answer.output).toEqual({ score: 85 });
  expect(system.content).toMatch(/^Be fair\./);
  expect(system.content).toContain(JSON.stringify(outputSchema));
  expect(user).toEqual({ role: 'user', content: 'Hello' });
});

test.for([
  ['{"score": "high"}', '/score must be integer'],
  ['{"all": [{"score": 1}, {"sco', 'no complete JSON'],
])('%j does not fit, and the second ask says why', async ([reply, why], { weft, model }) => {
  model.script(reply);

  const { error } = await runModel(weft, { outputSchema, ...twice });

  expect(error).toMatchObject({ code: 'MODEL_OUTPUT_INVALID', message: expect.stringContaining(why) });
  expect(model.requests[1].body.messages.slice(-2)).toEqual([
    { role: 'assistant', content: reply },
    { role: 'user', content: expect.stringContaining(why) },
  ]);
});

test.for([
  [{ outputSchema: { type: 'thing' } }, 'IR_INVALID', '/outputSchema'],
  [{ outputSchema, outputMapping: { score: '$.output.scroe' } }, 'FIELD_UNKNOWN', '/outputMapping/score'],
  [{ modelOptions: { api_base: 'elsewhere' } }, 'IR_INVALID', '/modelOptions/api_base'],
  [{ modelOptions: { model: 'dearer' } }, 'IR_INVALID', '/modelOptions/model'],
  [{ fallbackModels: ['nobody'] }, 'CAPABILITY_UNKNOWN', '/fallbackModels/0'],
  [{ tools: ['nothing'] }, 'CAPABILITY_UNKNOWN', '/tools/0'],
] as const)('%j cannot be published', async ([keys, code, path], { weft, model }) => {
  const node = { id: 'ask', type: 'llm', model: model.model().name, promptTemplate: 'Hello', ...keys };

  const { draft } = await (await weft.create(chain([node]))).read();

  expect(draft.diagnostics).toMatchObject([{ code, path: `/nodes/1${path}` }]);
});

test('a model that fails or falls silent gives way to the next, within one attempt', async ({ weft, model }) => {
  for (const name of ['second', 'third']) await weft.registerModel(model.model(name, { model: name }));
  model.script({ status: 401 }, { text: ['Hm', createGate().opened] }, 'Hi');

  const { run, answer } = await runModel(weft, { fallbackModels: ['second', 'third'], timeoutMs: 1500 });

  await model.requests[1].aborted;
  expect(answer).toMatchObject({ text: 'Hi', model: 'third' });
  expect(model.requests.map(({ body }) => body.model)).toEqual(['scripted', 'second', 'third']);
  const told = (await run.events()).filter(({ type }) => type === 'TOKEN' || type === 'PROGRESS');
  expect(told.map(({ text }) => text)).toEqual([
    expect.stringContaining('"second"'),
    'Hm',
    expect.stringContaining('"third"'),
    'Hi',
  ]);
});

test('when every model fails, the step is tried again if any of them may yet answer', async ({ weft, model }) => {
  await weft.registerModel(model.model('spare'));
  model.script({ status: 429 }, { status: 401 }, 'Hi');

  const { answer } = await runModel(weft, { fallbackModels: ['spare'], ...twice });

  expect(answer).toMatchObject({ text: 'Hi', model: 'default' });
});

test('a file that is no image is refused before the model is asked', async ({ weft, model }) => {
  const file = await weft.upload('notes.txt', 'Notes', 'text/plain');

  const { error } = await runModel(weft, { attachments: '$.file' }, { file }, { file: { type: 'file' } });

  expect(error).toMatchObject({ code: 'ATTACHMENT_INVALID', hint: expect.stringContaining('fileText') });
  expect(model.requests).toEqual([]);
});
