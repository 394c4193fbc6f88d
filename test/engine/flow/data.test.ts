import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { test } from '../../support/weft.js';
import { call, end, flow, human, loop, serve, set, start, when } from './nodes.js';

test('a number that a tool gave as text is compared as a number', async ({ weft, tools }) => {
  await serve(weft, tools, { rate: { confidence: '0.95' } });
  const nodes = [
    start('rate'),
    call('rate', 'sure', { outputMapping: { result: '$.result' } }),
    when('sure', '$.result.confidence >= 0', 'done', []),
    end('done', { sure: true }),
  ];

  expect(await (await weft.publish(flow(nodes))).start().output()).toEqual({ sure: true });
});

test('digits too many for an integer are refused by name, and kept in a string field', async ({ weft }) => {
  const digits = '9007199254740993';
  const state = { count: { type: 'integer' }, code: { type: 'string' } };
  const workflow = await weft.publish(flow([start('done'), end()], state));

  await expect(workflow.start({ count: digits })).rejects.toThrow(/count/);
  expect(await workflow.start({ code: digits }).output()).toEqual({ code: digits });
});

test('JSON in a prompt, and templates and paths in the input, reach the model as written', async ({ weft, model }) => {
  const said = 'a "```" b';
  model.script(`<think>{"said":"draft"}</think>${JSON.stringify({ said })}`);
  const promptTemplate = 'Like {"score": 1}: {{copies | join: " "}}';
  const nodes = [
    start('copy'),
    set('copy', { copies: ['$.a', '$.b'] }, 'ask'),
    { id: 'ask', type: 'llm', model: 'default', promptTemplate, outputMapping: { reply: '$.output' }, next: 'done' },
    end('done', { copies: '$.copies', said: '$.reply.said' }),
  ];
  const [text, hidden] = [{ type: 'string' }, { type: 'string', default: 'hidden' }];
  const state = { a: text, b: text, secret: hidden, other: hidden, reply: { type: 'object' } };

  const output = await (await weft.publish(flow(nodes, state))).start({ a: '{{secret}}', b: '$.other' }).output();

  expect(model.requests[0].body.messages).toEqual([{ role: 'user', content: 'Like {"score": 1}: {{secret}} $.other' }]);
  expect(output).toEqual({ copies: ['{{secret}}', '$.other'], said });
});

test('a large value is stored once, however many steps and runs pass it on', async ({ weft, tools, server }) => {
  const text = randomBytes(150_000).toString('base64');
  await serve(weft, tools, { echo: ({ body }) => body });
  const echo = call('echo', 'give', { inputMapping: { text: '$.copy' }, outputMapping: { back: '$.result.text' } });
  const each = loop('each', { times: 3 }, [echo, end('give', { back: '$.back' })], 'ask');
  const nodes = [start('copy'), set('copy', { copy: '$.text' }, 'each'), each, human('ask', 'done'), end()];
  const workflow = await weft.publish(flow(nodes, { text: { type: 'string' } }));

  for (const run of [await workflow.start({ text }), await workflow.start({ text })]) {
    await (await run.untilWaiting()).approve();
    expect(await run.output()).toEqual({ text, copy: text, results: [{ back: text }, { back: text }, { back: text }] });
  }

  const where = { tenantId: weft.tenantId };
  const tables = await server.inspect(async (tx) => [
    await tx.blob.findMany({ where }),
    await tx.step.findMany({ where }),
    await tx.run.findMany({ where }),
  ]);
  const columns = tables.flat().flatMap((row) => Object.values(row));
  const bytes = columns.reduce((sum, column) => sum + (column instanceof Uint8Array ? column.length : 0), 0);
  expect(bytes).toBeGreaterThan(text.length / 2);
  expect(bytes).toBeLessThan(text.length * 1.2);
});

test('`sys` names the run and who started it, also in a pass, and is no part of the output', async ({ weft }) => {
  const body = [end('give', { runId: '$.sys.runId', userId: '{{sys.userId}}', now: '$.sys.now' })];
  const workflow = await weft.publish(flow([start('each'), loop('each', { times: 1 }, body), end()]));
  const starter = await weft.as('admin');
  const before = Date.now();

  const run = await starter.workflow(workflow).start();

  const output = await run.output();
  expect(output).toEqual({ results: [{ runId: run.id, userId: starter.keyId, now: expect.any(String) }] });
  expect(Date.parse(output.results[0].now)).toBeGreaterThanOrEqual(before);
});
