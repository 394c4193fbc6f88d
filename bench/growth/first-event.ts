import assert from 'node:assert/strict';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { createTenant } from '../../test/support/tenant.js';
import { workflows } from '../comparison/workflows.js';
import { atEnd, startPostgres } from './deployment.js';
import type { Figure } from './figure.js';

const NODES = 20;
const EVENTS = 'subscription ($id: ID!) { runEvents(runId: $id) { sequence type } }';

/** A client with an open socket sends `runStart`, and subscribes as soon as it has the run's id. */
export async function* measureFirstEvent(scale: number): AsyncGenerator<Figure> {
  const weft = await (await startPostgres()).deploy('weft');
  const tenant = await createTenant(weft);
  const workflow = await tenant.publish(workflows.pure(NODES));
  const socket = createClient({
    url: `${weft.url.replace(/^http/, 'ws')}/graphql`,
    webSocketImpl: WebSocket,
    connectionParams: { authorization: `Bearer ${tenant.key}` },
    lazy: false,
    retryAttempts: 0,
  });
  atEnd(() => socket.dispose());

  async function timeOne(count: number) {
    const began = performance.now();
    const run = await workflow.start({ count });
    const arrivals = [];
    for await (const { data } of socket.iterate({ query: EVENTS, variables: { id: run.id } })) {
      arrivals.push({ event: data.runEvents, ms: performance.now() - began });
    }
    assert.equal(arrivals[0].event.sequence, 1);
    assert.deepEqual((await run.read('output')).output, { count: count + NODES });
    return arrivals[0].ms;
  }

  const warmUp = 50;
  const all = [];
  while (all.length < warmUp + 200 * scale) all.push(await timeOne(all.length));
  const sorted = all.slice(warmUp).toSorted((a, b) => a - b);
  const percentile = (share: number) => sorted[Math.ceil(sorted.length * share) - 1];
  yield { name: 'From runStart to the first event, p50 (ms)', value: percentile(0.5) };
  yield { name: 'From runStart to the first event, p95 (ms)', value: percentile(0.95), atMost: 50 };
}
