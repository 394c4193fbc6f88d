import { expect } from 'vitest';
import { runNode, startCall } from '../support/calls.js';
import { registerConnection, tryConnection } from '../support/connections.js';
import { hang, reply, startToolServer } from '../support/tool-server.js';
import { testWith } from '../support/weft.js';

const KEY = 'sk-live-4f9a8b7c6d5e';

const test = testWith({ limits: { responseBytes: 100_000 } }).extend({
  /** Runs an `http` node on a connection to `/v1` of the stand-in, with `value` in the state. */
  call: async ({ weft, tools }, use) => {
    await registerConnection(weft, 'shop', { http: { baseUrl: `${tools.url}/v1`, headers: { 'X-Api-Key': KEY } } });
    await use((keys, value = null) =>
      runNode(weft, { type: 'http', connection: 'shop', ...keys }, { value }, { value: { type: 'any', input: true } }),
    );
  },
});

test('a request goes below the base URL with its secret header, and the reply keeps long ids', async ({
  call,
  tools,
}) => {
  const headers = { 'content-type': 'application/json', 'x-page': '2', 'set-cookie': 'session=1' };
  tools.route('GET /v1/orders/:id', reply(201, '{"id":1234567890123456789}', headers));

  const { answer } = await call(
    { path: '/orders/{{value}}?full=1', query: { tag: ['a', 'b'], none: null }, headers: { 'X-Order': '$.value' } },
    'A-1',
  );

  expect(tools.calls).toMatchObject([
    { url: '/v1/orders/A-1?full=1&tag=a&tag=b', headers: { 'x-api-key': KEY, 'x-order': 'A-1' } },
  ]);
  expect(answer).toMatchObject({ status: 201, headers: { 'x-page': '2' }, body: { id: '1234567890123456789' } });
  expect(answer.headers).not.toHaveProperty('set-cookie');
});

test('text in a body arrives exactly, and is never read as a value again', async ({ call, tools }) => {
  const text = 'She said "no" \\ twice\r\n\0{{value}} $.value 你好';

  await call({ method: 'POST', body: { note: '$.value', framed: '<{{value}}>' } }, text);

  expect(tools.calls[0].body).toEqual({ note: text, framed: `<${text}>` });
});

test('the content type decides how a body is written', async ({ call, tools }) => {
  await call({ method: 'PUT', body: '$.value' }, '12');
  await call({ method: 'PUT', body: '$.value', headers: { 'Content-Type': 'application/json' } }, '12');

  expect(tools.calls).toMatchObject([
    { text: '12', headers: { 'content-type': 'text/plain; charset=utf-8' } },
    { text: '"12"', headers: { 'content-type': 'application/json' } },
  ]);
});

test('JSON Lines go as they are, and a form nests as that of a tool does', async ({ call, tools }) => {
  const post = (type, value) => call({ method: 'POST', body: '$.value', headers: { 'Content-Type': type } }, value);

  await post('application/x-ndjson', '{"a":1}\n');
  await post('application/x-www-form-urlencoded', { note: 'a&b=c', to: { city: 'Ulm' } });

  expect(tools.calls.map(({ text }) => text)).toEqual(['{"a":1}\n', 'note=a%26b%3Dc&to%5Bcity%5D=Ulm']);
  expect((await post('application/x-www-form-urlencoded', 'a=b')).error.code).toBe('REQUEST_INVALID');
});

test('a HEAD stays one after a 303, and has no body to decompress', async ({ call, tools }) => {
  tools.route('/v1', reply(303, '', { location: '/file' }));
  tools.route('HEAD /file', reply(200, '', { 'content-encoding': 'gzip', 'content-length': '20' }));

  expect((await call({ method: 'HEAD' })).answer).toMatchObject({ status: 200, body: null });
});

test("a file's link in a reply loses its token, in a header too", async ({ call, tools }) => {
  const link = '/files/file_1?token=weftlink_claim.signature';
  tools.route('/v1', reply(200, { link }, { 'x-source': link }));

  const hidden = '/files/file_1?token=[secret]';
  expect((await call({})).answer).toMatchObject({ headers: { 'x-source': hidden }, body: { link: hidden } });
});

test('a mapped value stays text within its segment or parameter', async ({ call, tools }) => {
  await call({ path: 'orders/{{value}}:cancel' }, 'a/b?admin=1#c');
  await call({ path: '/find?q={{value}}', query: { also: '$.value' } }, 'a&admin=1');
  await call({ path: '$.value' }, '//localhost/a?admin=1');
  await call({ connection: undefined, url: `${tools.url}/open/{{value}}` }, 'a/b?c');

  expect(tools.calls.map(({ url }) => url)).toEqual([
    '/v1/orders/a%2Fb%3Fadmin%3D1%23c:cancel',
    '/v1/find?q=a%26admin%3D1&also=a%26admin%3D1',
    '/v1//localhost/a%3Fadmin%3D1',
    '/open/a%2Fb%3Fc',
  ]);
});

test('a value that would leave the path, or add or replace a header, sends nothing', async ({ call, tools }) => {
  const climbing = ['..', '.', '', '../admin', '..\\admin', '%2e%2E', '..%2fadmin', '%252e%252e%252f', '..;x'];
  for (const [keys, value] of [
    ...climbing.map((segment) => [{ path: '/orders/{{value}}/items' }, segment]),
    [{ path: '/{{value}}{{value}}/admin' }, '.'],
    [{ path: '$.value' }, '/orders/../../admin'],
    [{ path: '$.value' }, 'a'.repeat(20_000)],
    [{ headers: { 'X-Note': '$.value' } }, 'a\r\nX-Admin: 1'],
    [{ headers: { 'x-API-key': '$.value' } }, 'mine'],
    [{ connection: undefined, url: '$.value' }, 'not a URL'],
  ]) {
    expect({ value, ...(await call(keys, value)).error }).toMatchObject({ value, code: 'REQUEST_INVALID' });
  }
  expect(tools.calls).toEqual([]);
});

test("the query of a base URL is kept, and is not the node's to set", async ({ weft, call, tools }) => {
  const id = await registerConnection(weft, 'keyed', { http: { baseUrl: `${tools.url}/v2/?key=${KEY}` } });

  const { error } = await call({ connection: 'keyed', query: { key: 'mine' } });
  await tryConnection(weft, id, { path: '/a?b=1' });

  expect(error.code).toBe('REQUEST_INVALID');
  expect(tools.calls).toMatchObject([{ url: `/v2/a?key=${KEY}&b=1` }]);
});

test.for([
  ['GET', 429, 2],
  ['GET', 500, 2],
  ['GET', 404, 1],
  ['POST', 500, 1],
])(
  'a %s that gets %i fails with that status after %i attempts',
  async ([method, status, attempts], { call, tools }) => {
    tools.route('/v1', reply(status));

    const { error } = await call({ method, retry: { backoffMs: 1 } });

    expect(error).toMatchObject({ code: 'HTTP_ERROR', message: expect.stringContaining(`status ${status}`) });
    expect(tools.calls).toHaveLength(attempts);
    expect(new Set(tools.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(1);
  },
);

test('a reply that is cut or too large fails the step', async ({ call, tools }) => {
  tools.route('/v1/cut', (_, response) => response.writeHead(200).write('{"a":', () => response.destroy()));
  tools.route('/v1/large', (_, response) => response.writeHead(200).write('a'.repeat(100_001)));

  expect((await call({ path: 'cut' })).error.code).toBe('CONNECTION_FAILED');
  expect((await call({ path: 'large' })).error.code).toBe('LIMIT_EXCEEDED');
});

test('a secret that the server echoes is in no trace, event, error or log', async ({ call, tools, server }) => {
  tools.route('/v1/:status', ({ path }) => reply(Number(path.slice(-3)), { got: KEY }, { 'x-got': KEY }));

  for (const path of ['200', '401']) {
    const { run, ...outcome } = await call({ path });
    const shown = JSON.stringify([outcome, await run.steps(), await run.events(), server.logs]);
    expect(shown).toContain('[secret]');
    expect(shown).not.toContain(KEY);
  }
});

test('no credential follows a redirect to another server', async ({ call, tools, onTestFinished }) => {
  const other = await startToolServer({ '/': 'here' });
  onTestFinished(other.close);
  tools.route('/v1', reply(302, '', { location: other.url }));

  const { answer } = await call({ headers: { Authorization: 'Bearer mapped' } });

  expect(answer.body).toBe('here');
  expect(JSON.stringify(other.calls[0].headers)).not.toMatch(/mapped|sk-live/);
});

test('a sensitive value in a path reaches the server and not the trace', async ({ weft, tools }) => {
  tools.route('/people/:id', 'ok');
  const stateSchema = { ssn: { type: 'string', required: true, sensitive: true } };

  const { run } = await runNode(
    weft,
    { type: 'http', url: `${tools.url}/people/{{ssn}}` },
    { ssn: '078-05-1120' },
    stateSchema,
  );

  expect(tools.calls[0].path).toBe('/people/078-05-1120');
  expect((await run.step('call')).input.target).toEqual([`${tools.url}/people/`, { inserted: '[sensitive]' }]);
});

test('a cancel aborts the request', async ({ weft, tools }) => {
  tools.route('/slow', hang);
  const run = await startCall(weft, { type: 'http', url: `${tools.url}/slow`, timeoutMs: 600_000 });
  const { aborted } = await tools.untilCall('/slow');

  await Promise.all([run.cancel(), aborted]);

  expect(await run.status()).toBe('CANCELLED');
});
