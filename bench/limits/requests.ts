import assert from 'node:assert/strict';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { defaultLimits as limits } from '../../src/base/limits.js';
import { STEP } from '../../test/support/run-handle.js';
import type { Server } from './server.js';
import { type Trial, edge, flowOf } from './trial.js';

async function post(server: Server, body: string) {
  const { errors } = await (await server.post(body)).json();
  if (errors) throw new Error(errors[0].message);
}

/** Sends them all at once on one socket, with a key of their own. Opening the socket counts as a request too. */
async function burst(server: Server, requests: number) {
  const { key } = await server.as('viewer');
  const socket = createClient({
    url: `${server.url.replace('http', 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${key}` },
  });
  return async () => {
    const sent = Array.from({ length: requests - 1 }, () => socket.iterate({ query: '{ __typename }' }).next());
    const answers = await Promise.allSettled(sent);
    await socket.dispose();
    const errors = answers.flatMap((answer) => answer.reason ?? answer.value.value.errors ?? []);
    assert(requests - errors.length >= limits.requestsPerSecond, `${errors.length} were refused.`);
    if (errors.length > 0) throw new Error(errors[0].message);
  };
}

export const requests: Trial[] = [
  ...edge('A request of # bytes', 'requestBytes', (server, size) => {
    const body = '{"query":"{ __typename }"}'.padEnd(size);
    return () => post(server, body);
  }),
  ...edge('An upload of # bytes', 'uploadBytes', (server, size) => {
    const bytes = Buffer.alloc(size, 'weft');
    return async () => assert.equal((await server.upload('large.bin', bytes)).size, size);
  }),
  ...edge('A page of # steps with their state', 'pageSize', async (server, size) => {
    const nodes = Array.from({ length: size }, (_, index) => ({
      id: `n${index}`,
      type: 'assign',
      set: { result: index },
    }));
    const run = await (await server.publish(flowOf(nodes))).start().untilFinished();
    return async () => {
      const { steps } = await run.read(
        `steps(first: ${size}) { nodes { ${STEP} passCount reused exit childRun { id } } }`,
      );
      assert.equal(steps.nodes.length, size);
    };
  }),
  { name: '500 requests at once', prepare: (server) => burst(server, limits.requestsPerSecond) },
  {
    name: '2,000 requests at once',
    refusedBy: 'requestsPerSecond',
    prepare: (server) => burst(server, 4 * limits.requestsPerSecond),
  },
];

/** With no worker. All but the first run and the last are copies of the first one's row. */
export const queue: Trial[] = edge('Queued run number #', 'queuedRuns', async (server, size) => {
  const workflow = await server.publish(flowOf([]));
  const queued = Number((await server.countRows()).runs);
  if (queued === 0) {
    const { id } = await workflow.start();
    await server.sql.query(
      `INSERT INTO runs SELECT copy.* FROM runs, generate_series(1, $2::int) n,
        jsonb_populate_record(runs, jsonb_build_object('id', id || n)) copy WHERE runs.id = $1`,
      [id, size - 2],
    );
  }
  assert.equal(Number((await server.countRows()).runs), size - 1);
  return () => workflow.start();
});
