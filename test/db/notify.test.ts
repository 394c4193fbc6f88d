import { expect, test } from 'vitest';
import { notify } from '../../src/db/notify.js';
import { useDatabase } from './fixtures.js';

const shared = useDatabase();

async function record(topic: string) {
  const heard: unknown[] = [];
  return { heard, stop: await shared.db.listen(topic, (payload) => heard.push(payload)) };
}

function send(topic: string, ...payloads: string[]) {
  return shared.db.withTenant('a', async (tx) => {
    for (const payload of payloads) notify(tx, topic, payload);
  });
}

/** Notifications arrive in order, so once this one has, so has every earlier one. */
function delivered() {
  return new Promise((resolve) => void shared.db.listen('marker', resolve).then(() => send('marker', '')));
}

test("a topic's listeners hear its payloads in order, equal ones too", async () => {
  const [first, second, other] = [await record('news'), await record('news'), await record('sport')];
  const payloads = ['a', 'b', 'a', '', `'"\\ \0 退款`];

  await send('news', ...payloads);
  await delivered();

  expect([first.heard, second.heard, other.heard]).toEqual([payloads, payloads, []]);
});

test('a transaction that rolls back sends nothing', async () => {
  const { heard } = await record('undone');
  const failing = shared.db.withTenant('a', async (tx) => {
    notify(tx, 'undone');
    throw new Error('no');
  });

  await expect(failing).rejects.toThrow('no');
  await delivered();

  expect(heard).toEqual([]);
});

test('stopping a listener, even twice, stops no other', async () => {
  const stopped = await record('twice');
  stopped.stop();
  const later = await record('twice');
  stopped.stop();

  await send('twice', 'x');
  await delivered();

  expect([stopped.heard, later.heard]).toEqual([[], ['x']]);
});

test("neither a listener that throws nor a stranger's notification disturbs the rest", async () => {
  await shared.db.listen('rough', () => {
    throw new Error('broken');
  });
  const { heard } = await record('rough');

  await shared.db.queuePool.query(`NOTIFY weft, 'not ours'`);
  await send('rough', 'x');
  await delivered();

  expect(heard).toEqual(['x']);
});
