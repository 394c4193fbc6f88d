import { once } from 'node:events';
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { createLogger } from '../../src/base/log.js';
import { startBoss } from '../../src/queue/boss.js';
import { fetchJobs } from '../../src/queue/fetch.js';
import { replaceJob } from '../../src/queue/jobs.js';
import { createTestDatabase } from '../support/database.js';
import { TENANT, openNode } from './harness.js';

let node: Awaited<ReturnType<typeof openNode>>;

beforeAll(async () => {
  const database = await createTestDatabase();
  node = await openNode(database.location);
  return async () => {
    await node.close();
    await database.drop();
  };
});

beforeEach(async () => {
  await node.sql('DELETE FROM pgboss.job_common');
});

const storedJobs = () => node.sql('SELECT singleton_key AS run, state::text FROM pgboss.job_common ORDER BY 1, 2');
const takeAway = () => node.sql('UPDATE pgboss.job_common SET retry_count = retry_count + 1');

test('a job reaches a waiting consumer, and is deleted when its handler resolves', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });

  expect(await worker.next()).toMatchObject({ tenantId: TENANT, runId: 'a' });
  expect(await storedJobs()).toEqual([{ run: 'a', state: 'active' }]);
  await worker.finishAndStop();
  expect(await storedJobs()).toEqual([]);
});

test('a job rolls back with the transaction that sent it', async () => {
  const sending = node.db.withTenant(TENANT, async (tx) => {
    await node.queue.sendRunJob(tx, { tenantId: TENANT, runId: 'a' });
    throw new Error('Changed my mind');
  });

  await expect(sending).rejects.toThrow('Changed my mind');
  expect(await storedJobs()).toEqual([]);
});

test("the queue's own statements are not undone by a transaction that was open meanwhile", async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  await worker.next();

  let stopped: Promise<void> | undefined;
  const failing = node.db.withTenant(TENANT, async (tx) => {
    stopped = worker.finishAndStop();
    for (let turn = 0; turn < 20; turn++) await tx.$queryRaw`SELECT 1`;
    throw new Error('Rolled back');
  });

  await expect(failing).rejects.toThrow('Rolled back');
  await stopped;
  expect(await storedJobs()).toEqual([]);
});

test("a job for a held run waits for its holder, and lets other runs' jobs pass", async () => {
  const worker = node.consume(2);
  await node.send({ runId: 'a' });
  const holder = await worker.next();

  await node.send({ runId: 'a', urgent: true }, { runId: 'a', urgent: true }, { runId: 'b' });

  expect((await worker.next()).runId).toBe('b');
  holder.finish();
  (await worker.next()).finish();
  await worker.next();
  expect(worker.runIds()).toEqual(['a', 'b', 'a', 'a']);
});

test('a batch filled by the jobs of one run starts one of them, and then the runs behind', async () => {
  await node.send({ runId: 'a' }, { runId: 'a' }, { runId: 'a' });
  await node.send({ runId: 'b' });
  const worker = node.consume(3);

  await worker.next();
  await worker.next();

  expect(worker.runIds()).toEqual(['a', 'b']);
});

test('a full consumer takes the next job when a handler ends: urgent ones first, then the oldest', async () => {
  for (const request of [{ runId: 'old' }, { runId: 'new' }, { runId: 'resumed', urgent: true }]) {
    await node.send(request);
  }
  const worker = node.consume(1);

  const first = await worker.next();
  expect(await storedJobs()).toEqual([
    { run: 'new', state: 'created' },
    { run: 'old', state: 'created' },
    { run: 'resumed', state: 'active' },
  ]);
  first.finish();
  (await worker.next()).finish();
  await worker.next();

  expect(worker.runIds()).toEqual(['resumed', 'old', 'new']);
});

test("a job that was taken over or handed back goes before its tenant's backlog", async () => {
  for (const runId of ['taken over', 'handed back', 'queued']) await node.send({ runId });
  const fetchTwo = () => fetchJobs(node.db, 'runs', { tenantId: TENANT, most: 2, quota: null });
  const held = await fetchTwo();
  const handedBack = held.find(({ data }) => data.key === 'handed back');
  const boss = await startBoss(node.db, createLogger('silent'));

  await replaceJob(boss, node.db, handedBack, 0);
  await boss.fail('runs', held.find((job) => job !== handedBack).id);
  await boss.stop();

  expect((await fetchTwo()).map(({ data }) => data.key).toSorted()).toEqual(['handed back', 'taken over']);
});

test('delayed jobs start when they are due, whether sent before the consumer began or after', async () => {
  const after = (ms) => new Date(Date.now() + ms);
  const [second, first] = [after(900), after(600)];
  await node.send({ runId: 'distant', startAfter: after(400 * 86_400_000) }, { runId: 'second', startAfter: second });
  const worker = node.consume();
  await node.send({ runId: 'first', startAfter: first });

  const due = { first, second };
  for (let count = 0; count < 2; count++) {
    const { runId } = await worker.next();
    expect(Date.now()).toBeGreaterThanOrEqual(due[runId].getTime());
  }
  expect(worker.runIds().toSorted()).toEqual(['first', 'second']);
});

test('a job whose handler throws comes back, each time after twice the delay', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  let job = await worker.next();

  for (const delay of [250, 500, 1000]) {
    const failedAt = Date.now();
    job.fail(new Error('Broken'));
    job = await worker.next();
    expect(Date.now() - failedAt).toBeGreaterThanOrEqual(delay);
  }

  expect(await storedJobs()).toEqual([{ run: 'a', state: 'active' }]);
});

test("a job belongs to its tenant's group, and outlasts any number of takeovers and any wait", async () => {
  await node.send({ runId: 'a' });

  const jobs = await node.sql(`
    SELECT group_id, retry_limit > 1e9 AS retried, keep_until > now() + interval '50 years' AS kept
    FROM pgboss.job_common`);

  expect(jobs).toEqual([{ group_id: TENANT, retried: true, kept: true }]);
});

test("a tenant can neither see another's jobs nor send one in its name", async () => {
  await node.send({ runId: 'a' });
  const asOther = (work) => node.db.withTenant('ten_b', work);

  expect(await asOther((tx) => tx.$queryRaw`SELECT id FROM pgboss.job_common`)).toEqual([]);
  await expect(asOther((tx) => node.queue.sendRunJob(tx, { tenantId: TENANT, runId: 'b' }))).rejects.toThrow(
    'row-level security',
  );
});

test('a touch in a transaction succeeds only while the job is ours', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  const job = await worker.next();
  expect(await node.touch(job)).toBe(true);

  await takeAway();

  expect(await node.touch(job)).toBe(false);
  expect(job.signal.aborted).toBe(true);
});

test('the heartbeat aborts the handler of a job that was taken over, and that handler cannot end the job', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  const lost = await worker.next();
  await takeAway();
  const aborted = lost.signal.aborted || once(lost.signal, 'abort');
  await node.send({ runId: 'b' });
  const kept = await worker.next();

  await aborted;

  expect(lost.signal.reason.message).toContain('no longer held');
  expect(kept.signal.aborted).toBe(false);
  await worker.finishAndStop();
  expect(await storedJobs()).toEqual([{ run: 'a', state: 'active' }]);
});

test('a process that is given the same job again aborts its first handler', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  const first = await worker.next();

  await node.sql(`UPDATE pgboss.job_common SET state = 'retry'`);
  await node.send({ runId: 'a' });
  const second = await worker.next();

  expect(first.signal.aborted).toBe(true);
  first.finish();
  expect(await node.touch(second)).toBe(true);
});

test('stopping waits for the handlers, and leaves later jobs in the queue', async () => {
  const worker = node.consume();
  await node.send({ runId: 'a' });
  const job = await worker.next();

  let stopped = false;
  const stopping = worker.stop().then(() => (stopped = true));
  await node.send({ runId: 'b' });
  expect(stopped).toBe(false);
  job.finish();
  await stopping;

  expect(worker.runIds()).toEqual(['a']);
  expect(await storedJobs()).toEqual([{ run: 'b', state: 'created' }]);
});
