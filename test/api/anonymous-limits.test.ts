import { once } from 'node:events';
import { request } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { withHashingTurn } from '../../src/access/passwords.js';
import { mutationText } from '../support/client.js';
import { testWith } from '../support/weft.js';

const test = testWith({
  worker: false,
  trustedProxies: ['127.0.0.1'],
  limits: { anonymousBytes: 2000, sockets: 3, requestArrivalMs: 2000 },
});

const padded = `{ __typename } # ${'x'.repeat(2000)}`;
const from = (address) => ({ 'content-type': 'application/json', 'x-forwarded-for': address });

async function connect(server, address) {
  const url = `${server.url.replace('http', 'ws')}/graphql`;
  const socket = new WebSocket(url, 'graphql-transport-ws', { headers: from(address) });
  onTestFinished(() => socket.terminate());
  const closed = once(socket, 'close').then(([code, reason]) => `${code} ${reason}`);
  await once(socket, 'open');
  socket.send('{"type":"connection_init"}');
  return { socket, closed, answer: await Promise.race([once(socket, 'message').then(() => 'accepted'), closed]) };
}

test('a large body needs a credential, whether or not it states its length', async ({ weft }) => {
  const body = ReadableStream.from([Buffer.from(JSON.stringify({ query: padded }))]);
  const chunked = { method: 'POST', headers: from('192.0.2.1'), body, duplex: 'half' };

  await expect(weft.withKey('expired').query(padded)).rejects.toThrow(/^UNAUTHENTICATED: .*ANONYMOUS_BYTES/);
  expect((await weft.withKey().send('/graphql', chunked)).status).toBe(401);
  expect(await weft.query(padded)).toEqual({ __typename: 'Query' });
});

test('a socket needs a credential to send much, also in small messages', async ({ server, weft }) => {
  const { socket, closed } = await connect(server, '192.0.2.2');

  for (let count = 0; count < 200; count++) socket.send('{"type":"ping"}');

  expect(await closed).toMatch(/^4401 .*WEFT_LIMIT_ANONYMOUS_BYTES/);
  await expect(weft.withKey().subscribe(padded).take()).rejects.toMatchObject({ code: 4401 });
  expect(await weft.subscribe(padded).take()).toEqual(['Query']);
});

test('many aliases need a credential', async ({ weft }) => {
  const three = '{ a: __typename b: __typename c: __typename }';

  await expect(weft.withKey().query(three)).rejects.toThrow(/^UNAUTHENTICATED: .*WEFT_LIMIT_ANONYMOUS_ALIASES/);
  await expect(weft.withKey().subscribe(three).take()).rejects.toThrow('WEFT_LIMIT_ANONYMOUS_ALIASES');
  expect(await weft.withKey().query('{ a: __typename b: __typename }')).toEqual({ a: 'Query', b: 'Query' });
});

test('sockets count against their address until they close', async ({ server }) => {
  const answerTo = async (address) => (await connect(server, address)).answer;
  const [first] = await Promise.all([1, 2, 3].map(() => connect(server, '192.0.2.3')));

  expect(await answerTo('192.0.2.3')).toMatch(/^1013 .*WEFT_LIMIT_SOCKETS/);
  expect(await answerTo('192.0.2.4')).toBe('accepted');

  first.socket.close();
  await expect.poll(() => answerTo('192.0.2.3'), { timeout: 10_000 }).toBe('accepted');
});

test('a request that never arrives in full is dropped', async ({ server }) => {
  const slow = request(`${server.url}/graphql`, { method: 'POST', headers: from('192.0.2.5') });
  onTestFinished(() => void slow.on('error', () => {}).destroy());

  slow.write('{');

  expect((await once(slow, 'response'))[0].statusCode).toBe(408);
});

test("one address cannot fill the line for hashing, and a refusal costs none of a member's attempts", async ({
  server,
  weft,
}) => {
  const { email, password } = await weft.member('viewer');
  async function signInFrom(address) {
    const body = JSON.stringify({
      query: mutationText('signIn'),
      variables: { input: { tenant: weft.slug, email, password } },
    });
    const response = await weft.withKey().send('/graphql', { method: 'POST', headers: from(address), body });
    return (await response.json()).data.signIn.userErrors.map(({ code }) => code);
  }
  const hashes = new EventTarget();
  const done = once(hashes, 'done');
  const turns = Array.from({ length: 16 }, () => withHashingTurn({ network: '192.0.2.6' }, () => done));

  expect(await signInFrom('192.0.2.6')).toEqual(['RATE_LIMITED']);
  expect(await server.inspect((tx) => tx.passwordTally.count({ where: { email } }))).toBe(0);
  expect(await signInFrom('192.0.2.7')).toEqual([]);

  hashes.dispatchEvent(new Event('done'));
  await Promise.all(turns);
  expect(await signInFrom('192.0.2.6')).toEqual([]);
});
