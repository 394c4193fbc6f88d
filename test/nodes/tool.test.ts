import { expect } from 'vitest';
import { runTool, startCall } from '../support/calls.js';
import { hang, reply, startToolServer } from '../support/tool-server.js';
import { test } from '../support/weft.js';

const json = { 'content-type': 'application/json' };
const twice = { retry: { backoffMs: 1 } };

test('inputs fill the URL, and the rest is the query of a GET', async ({ weft, tools }) => {
  tools.route('/orders/:id', { total: 5 });
  await weft.registerTool(tools.tool('lookup', 'GET /orders/{订单}?v=1&shop={shop}'));

  const { result } = await runTool(weft, 'lookup', { 订单: 'a/b?c#d', shop: 'x&y=z', tag: ['a b', 2], none: null });

  expect(result).toEqual({ total: 5 });
  expect(tools.calls[0].url).toBe('/orders/a%2Fb%3Fc%23d?v=1&shop=x%26y%3Dz&tag=a%20b&tag=2');
});

test('for other methods the rest is the JSON body, exactly', async ({ weft, tools }) => {
  const note = 'a "quote", a \\, a\nline, \0 and {{braces}}';
  tools.route('/orders/:id', reply(204));
  await weft.registerTool(tools.tool('update', 'PUT /orders/{id}'));

  expect((await runTool(weft, 'update', { id: 7, note })).result).toBeNull();
  expect(tools.calls[0]).toMatchObject({
    method: 'PUT',
    url: '/orders/7',
    text: JSON.stringify({ note }),
    headers: json,
  });
});

test.for([
  { id: '..' },
  { id: '.' },
  { id: '../a' },
  { id: '..;a' },
  { id: '' },
  { id: null },
  { id: 1, account: 'theirs' },
])('the inputs %j cannot change where a call goes', async (inputs, { weft, tools }) => {
  await weft.registerTool(tools.tool('lookup', 'GET /orders/{id}/lines?account=ours'));

  const { error } = await runTool(weft, 'lookup', inputs);

  expect(error).toMatchObject({ code: 'TOOL_INPUT_INVALID', message: expect.stringMatching(/"id"|"account"/) });
  expect(tools.calls).toEqual([]);
});

test.for([
  ['a long id keeps its digits', '{"id":1234567890123456789}', json, { id: '1234567890123456789' }],
  ['mislabelled JSON is read', '[1]', { 'content-type': 'text/html' }, [1]],
  ['plain text stays text', '1.10', { 'content-type': 'text/plain' }, '1.10'],
  ['a declared charset is used', Buffer.from('c4e3bac3', 'hex'), { 'content-type': 'text/plain; charset=GBK' }, '你好'],
  ['Windows-1252 has a euro', Buffer.of(0x80), { 'content-type': 'text/plain; charset=windows-1252' }, '€'],
  ['an unknown charset is UTF-8', '你好', { 'content-type': 'text/plain; charset=binary' }, '你好'],
  ['JSON is always UTF-8', '"你好"', { 'content-type': 'application/json;charset=ISO-8859-1' }, '你好'],
  ['what is not JSON is text', '{oops', json, '{oops'],
])('%s', async ([, body, headers, expected], { weft, tools }) => {
  tools.route('/data', reply(200, body, headers));
  await weft.registerTool(tools.tool('data', 'GET /data'));

  expect((await runTool(weft, 'data')).result).toEqual(expected);
});

test('a result nested past the limit fails the step', async ({ weft, tools }) => {
  tools.route('/data', reply(200, '['.repeat(50_000) + ']'.repeat(50_000), json));
  await weft.registerTool(tools.tool('data', 'GET /data'));

  expect((await runTool(weft, 'data')).error.code).toBe('LIMIT_EXCEEDED');
});

test('a result that is far too deep is not parsed', async ({ weft, tools }) => {
  tools.route('/data', reply(200, '['.repeat(1000), json));
  await weft.registerTool(tools.tool('data', 'GET /data'));

  expect((await runTool(weft, 'data')).error.message).toContain('WEFT_LIMIT_JSON_DEPTH');
});

test('the input is checked before the call, and an unset optional one is left out', async ({ weft, tools }) => {
  const properties = { amount: { type: 'number', maximum: 10 }, note: { type: 'string' } };
  tools.route('/pay', {});
  await weft.registerTool(tools.tool('pay', 'POST /pay', { inputSchema: { properties, required: ['amount'] } }));

  expect((await runTool(weft, 'pay', { amount: 11 })).error.message).toContain('/amount must be <= 10');
  await runTool(weft, 'pay', { amount: 5, note: null });
  expect(tools.calls.map(({ body }) => body)).toEqual([{ amount: 5 }]);
});

test('the result is checked, and a long id counts as the integer that was sent', async ({ weft, tools }) => {
  tools.route('/data', ({ query }) => reply(200, `{"id":${query.id}}`, json));
  await weft.registerTool(
    tools.tool('data', 'GET /data', { outputSchema: { properties: { id: { type: 'integer' } } } }),
  );

  expect((await runTool(weft, 'data', { id: '1234567890123456789' })).result).toEqual({ id: '1234567890123456789' });
  const { error } = await runTool(weft, 'data', { id: 1.5 });
  expect(error).toMatchObject({ code: 'TOOL_OUTPUT_INVALID', message: expect.stringContaining('/id must be integer') });
});

test.for([
  ['GET', undefined, 503, 2],
  ['GET', undefined, 429, 2],
  ['GET', undefined, 408, 2],
  ['GET', undefined, 404, 1],
  ['GET', false, 503, 1],
  ['POST', undefined, 503, 1],
  ['POST', true, 503, 2],
])(
  'a %s with idempotent %s that gets %i is sent %i times',
  async ([method, idempotent, status, times], { weft, tools }) => {
    tools.route('/data', reply(status, 'Not now'));
    await weft.registerTool(tools.tool('data', `${method} /data`, { idempotent }));

    const { error } = await runTool(weft, 'data', {}, twice);

    expect(error).toMatchObject({ code: 'HTTP_ERROR', message: expect.stringContaining(`status ${status}: Not now`) });
    const keys = tools.calls.map(({ headers }) => headers['idempotency-key']);
    expect(keys).toEqual(Array(times).fill(keys[0] ?? 'a key'));
  },
);

test.for([
  ['7', 7000],
  ['Wed, 21 Oct 2015 07:28:00 GMT', 0],
  ['soon', undefined],
])('the engine is told of Retry-After: %s', async ([header, retryAfterMs], { server, weft, tools }) => {
  tools.route('/data', reply(429, '', { 'retry-after': header }));
  await weft.registerTool(tools.tool('data', 'GET /data'));
  const ports = server.services.capabilities.portsFor(weft.tenantId);

  const calling = ports.tools.call('data', {}, { signal: new AbortController().signal, idempotencyKey: 'k' });

  await expect(calling).rejects.toMatchObject({ options: { status: 429, retryable: true, retryAfterMs } });
});

test("a dead tool's error names the node, the tool and the cause", async ({ weft }) => {
  const dead = await startToolServer();
  await weft.registerTool(dead.tool('orderLookup', 'GET /orders'));
  await dead.close();

  const { error } = await runTool(weft, 'orderLookup');

  expect(error).toMatchObject({ code: 'CONNECTION_FAILED', nodeId: 'call', hint: expect.stringContaining('running') });
  expect(error.message).toMatch(/"orderLookup".*refused/);
});

test('a reply that is cut off is tried again, not taken as a short one', async ({ weft, tools }) => {
  tools.route('/data', (_, response) => {
    if (tools.calls.length > 1) return 'whole';
    return response.writeHead(200).write('half', () => response.destroy());
  });
  await weft.registerTool(tools.tool('data', 'GET /data'));

  expect((await runTool(weft, 'data', {}, twice)).result).toBe('whole');
});

test('cancelling the run aborts the call', async ({ weft, tools }) => {
  tools.route('/slow', hang);
  await weft.registerTool(tools.tool('slow', 'GET /slow'));
  const run = await startCall(weft, { type: 'tool', toolName: 'slow', timeoutMs: 600_000 });
  const call = await tools.untilCall('/slow');

  await run.cancel();

  await expect(call.aborted).resolves.toBeUndefined();
});
