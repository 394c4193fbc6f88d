// Several of these wait out a real lease, so they run at once, each on a database of its own.
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from 'pg';
import { test as base } from 'vitest';
import { fetchJobs } from '../../src/queue/fetch.js';
import { createTestDatabase } from '../support/database.js';
import { startPostgresServer } from '../support/postgres-server.js';
import { TENANT, killWhileHolding, openNode } from './harness.js';

const test = base.extend<{ location; open; connect }>({
  location: async ({ onTestFinished }, use) => {
    const database = await createTestDatabase();
    onTestFinished(() => database.drop());
    await use(database.location);
  },
  open: ({ onTestFinished }, use) =>
    use(async (location) => {
      const node = await openNode(location);
      onTestFinished(() => node.close());
      return { ...node, consume: (capacity?) => node.consume(capacity, onTestFinished) };
    }),
  connect: ({ onTestFinished }, use) =>
    use(async ({ url }) => {
      const client = new Client(url);
      await client.connect();
      onTestFinished(() => client.end());
      return client;
    }),
}).concurrent;

test("a killed worker's job is taken over", async ({ location, open, expect }) => {
  await killWhileHolding(location, 'a');
  const node = await open(location);

  const job = await node.consume().next();

  expect(job.runId).toBe('a');
  expect(await node.touch(job)).toBe(true);
});

test('a live worker keeps its job for longer than a takeover takes', async ({ location, open, connect, expect }) => {
  const [node, rival, client] = [await open(location), await open(location), await connect(location)];
  await node.send({ runId: 'a' });
  const job = await node.consume().next();
  const rivalWorker = rival.consume();

  const old = `SELECT FROM pgboss.job WHERE heartbeat_on > started_on + interval '11 seconds'`;
  await expect.poll(async () => (await client.query(old)).rowCount, { timeout: 60_000, interval: 250 }).toBe(1);

  expect(await node.touch(job)).toBe(true);
  expect(rivalWorker.runIds()).toEqual([]);
});

test('a worker that cannot touch its job lets go, and the job comes back', async ({
  location,
  open,
  connect,
  expect,
}) => {
  const [node, client] = [await open(location), await connect(location)];
  const worker = node.consume();
  await node.send({ runId: 'a' });
  const job = await worker.next();

  await client.query('BEGIN; SELECT FROM pgboss.job FOR UPDATE');
  await once(job.signal, 'abort');
  await client.query('ROLLBACK');
  expect(job.signal.reason.message).toContain('could not be touched for 8 seconds');
  expect(await node.touch(job)).toBe(false);
  job.finish();

  expect((await worker.next()).runId).toBe('a');
});

test('a worker rides out a crash of the database', async ({ open, onTestFinished, expect }) => {
  const server = await startPostgresServer();
  onTestFinished(() => server.stop());
  const node = await open({ url: server.url });
  const worker = node.consume();
  await node.send({ runId: 'a' }, { runId: 'a' });
  const job = await worker.next();

  await server.restart({ crash: true });
  job.finish();

  expect((await worker.next()).runId).toBe('a');
  await node.send({ runId: 'b' });
  expect((await worker.next()).runId).toBe('b');
});

test('workers that share a queue handle every job, and never two of one run at once', async ({
  location,
  open,
  expect,
}) => {
  const nodes = [await open(location), await open(location), await open(location)];
  const requests = Array.from({ length: 200 }, (_, index) => ({ runId: `run_${index % 20}` }));
  const held = new Set();
  const overlaps: string[] = [];
  let handled = 0;

  const consumers = nodes.map(({ queue }) =>
    queue.consumeRuns(
      async ({ runId }) => {
        if (held.has(runId)) overlaps.push(runId);
        held.add(runId);
        await delay(5);
        held.delete(runId);
        handled++;
      },
      { capacity: 8 },
    ),
  );
  await Promise.all(requests.map((request, index) => nodes[index % nodes.length].send(request)));
  await expect.poll(() => nodes[0].sql('SELECT id FROM pgboss.job_common'), { timeout: 60_000 }).toEqual([]);
  await Promise.all(consumers.map((consumer) => consumer.stop()));

  expect({ handled, overlaps }).toEqual({ handled: requests.length, overlaps: [] });
});

test.for([
  { quota: null, keys: ['b', 'c'] },
  { quota: 2, keys: ['b'] },
])(
  'a fetch that races another leaves it its run, and counts that against a quota of $quota',
  async ({ quota, keys }, { location, open, connect, expect }) => {
    const [node, rival, observer] = [await open(location), await connect(location), await connect(location)];
    await node.send({ runId: 'a', urgent: true }, { runId: 'a' }, { runId: 'b' });
    await node.send({ runId: 'c' });
    await rival.query('BEGIN');
    await fetchJobs({ queuePool: rival }, 'runs', { tenantId: TENANT, most: 1, quota });

    const fetching = fetchJobs(node.db, 'runs', { tenantId: TENANT, most: 10, quota });
    const blocked = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
    await expect.poll(async () => (await observer.query(blocked)).rowCount, { timeout: 60_000 }).toBe(1);
    await rival.query('COMMIT');

    expect((await fetching).map(({ data }) => data.key).toSorted()).toEqual(keys);
  },
);

test.for(['CREATEROLE', 'NOCREATEROLE'])(
  'processes that start at once as an ordinary owner with %s share one queue',
  async (right, { open, connect, onTestFinished, expect }) => {
    const server = await startPostgresServer();
    onTestFinished(() => server.stop());
    const admin = await connect(server);
    await admin.query(`CREATE ROLE owner LOGIN ${right}`);
    await admin.query('CREATE DATABASE weft OWNER owner');
    const url = Object.assign(new URL(server.url), { username: 'owner', pathname: '/weft' }).href;

    const [sender, receiver] = await Promise.all(Array.from({ length: 4 }, () => open({ url })));
    await sender.send({ runId: 'a' });

    expect(await receiver.touch(await receiver.consume().next())).toBe(true);
  },
);
