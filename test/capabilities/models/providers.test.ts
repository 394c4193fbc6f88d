import { expect } from 'vitest';
import { runModel } from '../../support/calls.js';
import { createGate } from '../../support/loopback.js';
import { testWith } from '../../support/weft.js';

const apiKey = 'sk-ant-0123456789abcdef';
const test = testWith({ limits: { responseBytes: 50_000, attachmentBytes: 100 } }).extend({
  /** The stand-in, also registered as Anthropic's under the name `claude`. */
  both: async ({ weft, model }, use) => {
    const baseUrl = model.baseUrl.replace('/v1', '');
    await weft.registerModel(model.model('claude', { provider: 'ANTHROPIC', baseUrl, apiKey }));
    await use(model);
  },
});

const claude = { model: 'claude' };
const twice = { retry: { backoffMs: 1 } };
const events = (...all) => ({ status: 200, body: all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') });
const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');

test('Anthropic gets its own headers and shape, and its reply comes whole', async ({ weft, both }) => {
  both.script({ reasoning: 'Small.', text: ['风险', '很低🙂'], splitBytes: true });
  const modelOptions = { stop: 'END', top_k: 3, seed: 7 };

  const { answer } = await runModel(weft, { ...claude, systemTemplate: 'Be brief.', temperature: 0, modelOptions });

  const [{ path, headers, body }] = both.requests;
  expect(path).toBe('/v1/messages');
  expect(headers).toMatchObject({ 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' });
  expect(body).toEqual({
    model: 'scripted',
    stream: true,
    max_tokens: 4096,
    temperature: 0,
    top_k: 3,
    stop_sequences: ['END'],
    system: 'Be brief.',
    messages: [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }],
  });
  expect(answer).toMatchObject({
    text: '风险很低🙂',
    reasoning: 'Small.',
    usage: { inputTokens: 10, outputTokens: 5 },
  });
});

test('modelOptions reach an OpenAI-compatible server', async ({ weft, model }) => {
  model.script('Hi');
  const modelOptions = { top_p: 0.5, seed: 7, enable_thinking: false, verbosity: 'low' };

  await runModel(weft, { modelOptions });

  expect(model.requests[0].body).toMatchObject(modelOptions);
});

const overloaded = `event: error\ndata: {"type":"error","error":{"type":"overloaded_error","message":"${apiKey}"}}\n\n`;

test.for([
  ['a 429', { status: 429, body: apiKey }, 'HTTP_ERROR', 2],
  ['a 500', { status: 500 }, 'HTTP_ERROR', 2],
  ['a 529', { status: 529 }, 'HTTP_ERROR', 2],
  ['an error event', { status: 200, body: overloaded }, 'MODEL_REPLY_INVALID', 2],
  ['an event that is not JSON', { status: 200, body: 'event: message_start\ndata: {\n\n' }, 'MODEL_REPLY_INVALID', 2],
  ['a stream that ends early', { text: 'lo', cut: 'end' }, 'MODEL_REPLY_INVALID', 2],
  ['a broken connection', { text: 'lo', cut: 'reset' }, 'CONNECTION_FAILED', 2],
  ['a refused key', { status: 401 }, 'HTTP_ERROR', 1],
  ['a refusal', { text: 'No', finishReason: 'refusal' }, 'MODEL_REFUSED', 1],
  ['thinking that uses up maxTokens', { reasoning: 'Well', finishReason: 'max_tokens' }, 'MODEL_OUT_OF_TOKENS', 1],
])('%s from Anthropic fails by name, with the key hidden', async ([, script, code, requests], { weft, both }) => {
  both.script(script);

  const { error } = await runModel(weft, { ...claude, ...twice });

  expect(error).toMatchObject({ code, message: expect.stringContaining('"claude"') });
  expect(error.message).not.toContain(apiKey);
  expect(both.requests).toHaveLength(requests);
});

test('Anthropic is behind the outbound guard', async ({ launch, model }) => {
  const { weft } = await launch({ egressAllow: [] });
  await weft.registerModel(model.model('claude', { provider: 'ANTHROPIC' }));

  expect((await runModel(weft, claude)).error.code).toBe('EGRESS_DENIED');
  expect(model.requests).toEqual([]);
});

test.for(['default', 'claude'])('an oversized reply of %s is broken off', async (model, { weft, both }) => {
  both.script({ text: ['x'.repeat(60_000), createGate().opened] });

  expect((await runModel(weft, { model, ...twice })).error.code).toBe('LIMIT_EXCEEDED');
  await both.requests[0].aborted;
  expect(both.requests).toHaveLength(1);
});

test.for([
  ['is cut', { text: 'lo', cut: 'end' }],
  ['times out', { text: ['lo', createGate().opened] }],
])('what was reported of an attempt that %s counts once', async ([, script], { weft, both }) => {
  both.script('Hi', script, 'Hi');
  await runModel(weft, claude);

  const { run } = await runModel(weft, { ...claude, ...twice, timeoutMs: 1500 });

  const usage = { inputTokens: 20, outputTokens: 6 };
  expect(await run.step('call')).toMatchObject({ attempts: 2, usage });
  expect((await run.read()).usage).toMatchObject(usage);
});

test('a finishing event needs no delta', async ({ weft, model }) => {
  const usage = { prompt_tokens: 3, completion_tokens: 1 };
  model.script(events({ choices: [{ delta: { content: 'Hi' } }] }, { choices: [{ finish_reason: 'stop' }], usage }));

  expect((await runModel(weft)).answer).toMatchObject({ text: 'Hi', usage: { inputTokens: 3, outputTokens: 1 } });
});

test('usage that comes with every event is a running total, and counts if the stream is cut', async ({
  weft,
  model,
}) => {
  const after = (completion_tokens) => ({ choices: [], usage: { prompt_tokens: 3, completion_tokens } });
  model.script(events(after(1), after(2)));

  const { run } = await runModel(weft);

  expect(await run.read()).toMatchObject({ status: 'FAILED', usage: { inputTokens: 3, outputTokens: 2 } });
});

const cached = { text: 'Hi', usage: { input: 1000, output: 0, cached: 800 } };
const deepSeekCached = events({
  choices: [{ delta: { content: 'Hi' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 1000, completion_tokens: 0, prompt_cache_hit_tokens: 800 },
});

test.for([
  ['OpenAI', { model: 'gpt-4o-mini' }, cached, 200 * 0.15 + 800 * 0.075],
  ['DeepSeek', { model: 'gpt-4o-mini' }, deepSeekCached, 200 * 0.15 + 800 * 0.075],
  ['Anthropic', { model: 'claude-haiku-4-5', provider: 'ANTHROPIC' }, cached, 200 * 1 + 800 * 0.1],
])('cached tokens, as %s reports them, cost less', async ([, registration, script, microUsd], { weft, model }) => {
  model.script(script);
  await weft.registerModel(model.model('priced', registration));

  const { answer } = await runModel(weft, { model: 'priced' });

  expect(answer.usage).toMatchObject({ inputTokens: 1000, costUsd: expect.closeTo(microUsd / 1e6, 9) });
});

test.for([
  ['default', { type: 'image_url', image_url: { url: `data:image/png;base64,${png.toString('base64')}` } }],
  ['claude', { type: 'image', source: { type: 'base64', media_type: 'image/png', data: png.toString('base64') } }],
])('%s is sent an image, and the trace only names it', async ([model, image], { weft, both }) => {
  both.script('A dot');
  const photo = await weft.upload('dot.png', png, 'image/png');
  const fields = { photo: { type: 'file' }, other: { type: 'file' } };

  const { run } = await runModel(weft, { model, attachments: ['$.photo', '$.other'] }, { photo }, fields);

  expect(new Set(both.requests[0].body.messages[0].content)).toEqual(new Set([{ type: 'text', text: 'Hello' }, image]));
  expect((await run.step('call')).input.attachments).toEqual([photo, null]);
});

test('images past the limit are refused', async ({ weft, model }) => {
  const photo = await weft.upload('big.png', Buffer.concat([png, Buffer.alloc(50)]), 'image/png');

  const { error } = await runModel(
    weft,
    { attachments: ['$.photo', '$.photo'] },
    { photo },
    { photo: { type: 'file' } },
  );

  expect(error.code).toBe('LIMIT_EXCEEDED');
  expect(model.requests).toEqual([]);
});

function embed({ services }, { tenantId }, name, texts, onUsage = (_usage) => {}) {
  const options = { signal: new AbortController().signal, idempotencyKey: 'k', onUsage };
  return services.capabilities.portsFor(tenantId).models.embed(name, texts, options);
}

test('texts are embedded in batches, and come back in order', async ({ server, weft, model }) => {
  model.embedWith((text) => [Number(text), 1]);
  const numbers = Array.from({ length: 40 }, (_, index) => index);
  const used = [];

  const vectors = await embed(server, weft, 'default', numbers.map(String), (usage) => used.push(usage.inputTokens));

  expect(vectors).toEqual(numbers.map((number) => [number, 1]));
  expect(used).toEqual([32, 8]);
});

test('an embedding model can be tried', async ({ weft, model }) => {
  const prices = { inputUsdPerMillion: 2, outputUsdPerMillion: 0 };
  const { id: modelId } = await weft.registerModel(model.model('embedder', prices));

  const { trial } = await weft.mutate('modelTry', { modelId, prompt: 'Hello', embed: true }, 'trial { result }');

  expect(trial.result).toEqual({ dimensions: 64, usage: { inputTokens: 1, outputTokens: 0, costUsd: 0.000_002 } });
  expect(model.requests).toMatchObject([{ path: '/v1/embeddings', body: { input: ['Hello'] } }]);
});

test.for([
  ['a 429', 'default', () => ({ status: 429 }), 'HTTP_ERROR'],
  ['a web page', 'default', () => ({ status: 200, body: '<html>' }), 'MODEL_REPLY_INVALID'],
  ['too few vectors', 'default', () => ({ status: 200, body: '{"data":[{"embedding":[1]}]}' }), 'MODEL_REPLY_INVALID'],
  ['vectors of two lengths', 'default', (text) => Array.from(text, () => 1), 'MODEL_REPLY_INVALID'],
  ['a model of Anthropic', 'claude', () => [1], 'MODEL_REFUSED'],
])('embedding fails on %s', async ([, name, embedder, code], { server, weft, both }) => {
  both.embedWith(embedder);

  await expect(embed(server, weft, name, ['a', 'bb'])).rejects.toMatchObject({ code });
});
