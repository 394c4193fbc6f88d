import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { buildSchema, graphql } from 'graphql';
import { expect } from 'vitest';
import { WebSocket } from 'ws';
import { formatError } from '../../src/api/format-error.js';
import { networkOf } from '../../src/api/limits/network.js';
import { testWith } from '../support/weft.js';

const RATE = 20;
let now = Date.now();
const wait = (ms) => void (now += ms);
const test = testWith({
  worker: false,
  clock: { now: () => new Date(now) },
  trustedProxies: ['127.0.0.1'],
  limits: { requestsPerSecond: RATE, subscriptions: 2, requestBytes: 10_000 },
});
test.beforeEach(() => wait(1000));

const ping = (client, headers = {}) =>
  client.send('/graphql', {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: '{"query":"{ __typename }"}',
  });

async function countAnswered(count, send) {
  const responses = await Promise.all(Array.from({ length: count }, (_, index) => send(index)));
  return responses.filter(({ status }) => status === 200).length;
}

test('a credential has one rate for every route and socket, which refills and is its own', async ({ server, weft }) => {
  const viewer = await weft.as('viewer');

  expect(await countAnswered(RATE + 5, () => ping(viewer))).toBe(RATE);

  let response;
  expect(await server.countQueries(async () => (response = await ping(viewer)))).toBe(0);
  expect([response.status, response.headers.get('retry-after')]).toEqual([429, '1']);
  expect((await response.json()).errors).toEqual([
    { message: expect.stringContaining('WEFT_LIMIT_REQUESTS_PER_SECOND'), extensions: { code: 'RATE_LIMITED' } },
  ]);
  expect((await viewer.send('/files/any')).status).toBe(429);
  expect((await ping(weft.withKey(), { authorization: `bearer   ${viewer.key}` })).status).toBe(429);
  await expect(viewer.subscribe('{ __typename }').take()).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  expect((await ping(weft)).status).toBe(200);

  wait(250);
  expect(await countAnswered(RATE, () => ping(viewer))).toBe(RATE / 4);
});

test('callers with no credential or a wrong one are limited by address', async ({ server, weft }) => {
  const from = (address) => ({ 'x-forwarded-for': address });
  const nobody = weft.withKey();

  expect(await countAnswered(RATE + 5, (n) => ping(nobody, from(`2001:db8::${n + 1}`)))).toBe(RATE);
  expect((await nobody.send('/callbacks', { method: 'POST', headers: from('2001:db8::ff') })).status).toBe(429);
  expect((await ping(nobody, from('2001:db8:0:1::1'))).status).toBe(200);

  expect(await countAnswered(RATE + 5, (n) => ping(weft.withKey(`wrong-${n}`), from('192.0.2.1')))).toBe(RATE);
  expect(await server.countQueries(() => ping(weft.withKey('another'), from('192.0.2.1')))).toBe(0);
  expect((await ping(weft, from('192.0.2.1'))).status).toBe(200);
});

test('a request whose body comes late does not outlive its key', async ({ server, weft }) => {
  const { key, keyId } = await weft.as('viewer');
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };
  const slow = request(`${server.url}/graphql`, { method: 'POST', headers });
  slow.write('{');
  const lastUse = async () => (await server.inspect((tx) => tx.apiKey.findUnique({ where: { id: keyId } }))).lastUsedAt;
  await expect.poll(lastUse, { timeout: 10_000 }).not.toBeNull();
  await weft.mutate('apiKeyRevoke', { apiKeyId: keyId });
  wait(1000);

  slow.end('"query":"{ viewer { permissions } }"}');

  const [response] = await once(slow, 'response');
  expect((await json(response)).errors).toMatchObject([{ extensions: { code: 'UNAUTHENTICATED' } }]);
});

test('an address is one caller however it is written', () => {
  expect(['192.0.2.1', '::ffff:192.0.2.1', '2001:DB8:0:0:1::2', 'junk', undefined].map(networkOf)).toEqual([
    '192.0.2.1',
    '192.0.2.1',
    '2001:db8:0:0::/64',
    'unknown',
    'unknown',
  ]);
});

test('subscriptions are counted across sockets, until each ends in whatever way', async ({ server, weft }) => {
  const { workspaceId } = weft;
  const follow = (client, id = workspaceId) =>
    client.subscribe(`subscription { workspaceRuns(workspaceId: "${id}") { id } }`);
  for (let count = 0; count < 3; count++) {
    await expect(follow(weft, 'none').take()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  }
  const [first, second] = [follow(weft), follow(weft)];
  await server.untilListeners(workspaceId, 2);

  await expect(follow(weft).take()).rejects.toThrow(/^LIMIT_EXCEEDED: .*WEFT_LIMIT_SUBSCRIPTIONS/);
  follow(await weft.as('viewer'));
  await server.untilListeners(workspaceId, 3);

  await first.return();
  second.disconnect();
  await server.untilListeners(workspaceId, 1);
  follow(weft);
  follow(weft);
  await server.untilListeners(workspaceId, 3);
});

test('a message that is too large closes its socket, naming the limit', async ({ server }) => {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');

  socket.send('x'.repeat(10_001));

  const [code, reason] = await once(socket, 'close');
  expect([code, String(reason)]).toEqual([1009, expect.stringContaining('WEFT_LIMIT_REQUEST_BYTES')]);
});

test('a body or a message that is far too deep is refused unparsed, naming the limit', async ({ server, weft }) => {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');

  const response = await weft.post('['.repeat(5000));
  socket.send('['.repeat(5000));

  const [code, reason] = await once(socket, 'close');
  const message = expect.stringContaining('WEFT_LIMIT_JSON_DEPTH');
  expect([code, String(reason)]).toEqual([4400, message]);
  expect(response.status).toBe(413);
  expect((await response.json()).errors).toMatchObject([{ message, extensions: { code: 'LIMIT_EXCEEDED' } }]);
});

test('a value of ours that does not fit the schema is not quoted', async () => {
  const schema = buildSchema('type Query { count: Int }');
  const { errors } = await graphql({ schema, source: '{ count }', rootValue: { count: 'a secret' } });

  expect(formatError({ error() {} }, errors[0].toJSON(), errors[0]).message).toBe('Internal server error');
});
