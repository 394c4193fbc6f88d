import { expect } from 'vitest';
import { authenticate } from '../../src/access/credentials.js';
import { createContext } from '../../src/features/context.js';
import { followRun } from '../../src/features/runs/follow-run.js';
import { chain } from '../support/flows.js';
import { testWith } from '../support/weft.js';

const SECRET = 'a-secret-of-some-length';
const SELECTION = 'sequence type step { nodeId input output stateBefore stateChanges { after } childRun { id } }';

let reads = 0;
const test = testWith({
  limits: { pageSize: 10 },
  // What the queue sends meanwhile varies with the timing.
  onQuery(sql) {
    if (/^\s*SELECT[^]*\b(events|steps|runs|api_keys)\b/.test(sql)) reads++;
  },
});

const flowOf = (steps: number) =>
  chain(
    [
      { id: 'review', type: 'human', title: 'Go ahead?' },
      ...Array.from({ length: steps }, (_, index) => ({ id: `s${index}`, type: 'assign', set: { copy: '$.token' } })),
      { id: 'done', type: 'end' },
    ],
    { stateSchema: { token: { type: 'string', sensitive: true }, copy: { type: 'string' } } },
  );
const parkedRun = async (weft, steps = 12) =>
  (await weft.publish(flowOf(steps))).start({ token: SECRET }).untilWaiting();
const sequences = (events) => events.map(({ sequence }) => sequence);

/** A subscription that has had all there is so far. */
async function caughtUp(run) {
  const subscription = run.follow({ selection: SELECTION });
  while ((await subscription.take(1))[0].type !== 'RUN_WAITING');
  return subscription;
}

test('the queries of a live run do not grow with its subscribers, whatever their keys', async ({ weft, server }) => {
  const workflow = await weft.publish(flowOf(1));
  async function readsWith(count: number) {
    const run = await workflow.start({ token: SECRET }).untilWaiting();
    const viewers = await Promise.all(Array.from({ length: count }, () => weft.as('viewer')));
    const subscriptions = await Promise.all(viewers.map((viewer) => caughtUp(viewer.run(run))));
    const before = reads;
    // One commit gives all the events, so their pages do not depend on timing.
    await run.cancel();
    const heard = await Promise.all(subscriptions.map((subscription) => subscription.take()));
    expect(heard[0].map(({ type }) => type)).toEqual(['STEP_FINISHED', 'RUN_FINISHED']);
    expect(heard).toEqual(heard.map(() => heard[0]));
    await server.untilListeners(run.id, 0);
    return reads - before;
  }

  const alone = await readsWith(1);

  expect(alone).toBeGreaterThan(0);
  // With reads of its own, each further subscriber would add more than ten.
  expect(await readsWith(20)).toBeLessThan(alone + 10);
});

test('subscribers that share reads each get every event, masked, and one that is revoked gets no more', async ({
  weft,
}) => {
  const run = await parkedRun(weft);
  const revoked = await weft.as('viewer');
  const [cut, ...kept] = await Promise.all([revoked.run(run), run, run].map(caughtUp));

  await weft.mutate('apiKeyRevoke', { apiKeyId: revoked.keyId });
  await run.approve();

  await expect(cut.take(1)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  const stored = await run.events();
  const later = stored.slice(stored.findIndex(({ type }) => type === 'RUN_WAITING') + 1);
  for (const subscription of kept) {
    const heard = await subscription.take();
    expect(sequences(heard)).toEqual(sequences(later));
    expect(JSON.stringify(heard)).toContain('[sensitive]');
    expect(JSON.stringify(heard)).not.toContain(SECRET);
  }
});

test('a subscriber that stops reading holds up nobody, and misses nothing', async ({ weft, server }) => {
  const run = await parkedRun(weft, 30);
  const ctx = createContext(server.services, await authenticate(server.services, `Bearer ${weft.key}`));
  const slow = await followRun(ctx, { runId: run.id });
  const heard = [(await slow[Symbol.asyncIterator]().next()).value];
  const quick = await caughtUp(run);

  await run.approve();
  expect((await quick.take()).at(-1).type).toBe('RUN_FINISHED');
  for await (const event of slow) heard.push(event);

  expect(sequences(heard)).toEqual(sequences(await run.events()));
});

test("a run's subscribers open it to nobody else", async ({ weft, stranger }) => {
  const run = await parkedRun(weft);
  await caughtUp(run);

  for (const other of [stranger, await weft.as('runner')]) {
    await expect(other.run(run).events()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  }
});
