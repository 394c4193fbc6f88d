import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { test } from '../support/weft.js';

/** Java's HttpClient and `curl --http2` add these to every request without TLS. */
const offerOfHttp2 = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };

test('a client that offers HTTP/2 is answered in HTTP/1.1, and keeps its connection', async ({ server }) => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  onTestFinished(() => agent.destroy());
  async function ask(method, path, body?) {
    const headers = { ...offerOfHttp2, 'content-type': 'application/json' };
    const sent = request(server.url + path, { method, headers, agent }).end(body && JSON.stringify(body));
    const [response] = await once(sent, 'response');
    expect(response.statusCode).toBe(200);
    return { answer: await json(response), reused: sent.reusedSocket };
  }
  const answer = { data: { __typename: 'Query' } };
  const query = '{ __typename }';

  expect(await ask('POST', '/graphql', { query })).toEqual({ answer, reused: false });
  expect(await ask('GET', '/healthz')).toEqual({ answer: { status: 'ok' }, reused: true });
  expect(await ask('POST', '/graphql', { query, variables: { a: 'x'.repeat(100_000) } })).toEqual({
    answer,
    reused: true,
  });
});

test('a socket whose client has gone silent does not hold up a stop', { timeout: 25_000 }, async ({ launch }) => {
  const { server } = await launch({ worker: false });
  const socket = new WebSocket(`${server.url}/graphql`, 'graphql-transport-ws');
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ type: 'connection_init' }));
  await once(socket, 'message');
  socket.pause();

  const began = performance.now();
  await server.close();

  // Docker kills a container 10 seconds after asking it to stop, and runs are handed back only after the sockets close.
  expect(performance.now() - began).toBeLessThan(9000);
});
