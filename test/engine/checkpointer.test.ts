import { Annotation, Command, END, START, StateGraph, interrupt } from '@langchain/langgraph';
import { ERROR, emptyCheckpoint } from '@langchain/langgraph-checkpoint';
import { deltaChannelHistoryTests, validate } from '@langchain/langgraph-checkpoint-validation';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, test } from 'vitest';
import { newId } from '../../src/base/ids.js';
import { createLogger } from '../../src/base/log.js';
import type { Database } from '../../src/db/database.js';
import { openDatabase } from '../../src/db/open.js';
import { Checkpointer, deleteCheckpoints, replaceCheckpoint } from '../../src/engine/checkpointer/checkpointer.js';
import { createTestDatabase } from '../support/database.js';

let db: Database;
let statements = 0;

beforeAll(async () => {
  const database = await createTestDatabase();
  db = await openDatabase(database.location, { log: createLogger('silent'), onQuery: () => statements++ });
  return async () => {
    await db.close();
    await database.drop();
  };
});

function newTenant() {
  const id = newId('ten');
  const checkpointer = new Checkpointer(id, (work) => db.withTenant(id, work));
  return {
    id,
    checkpointer,
    replace: (checkpoint, config = thread) =>
      db.withTenant(id, async (tx) => tx.defer(replaceCheckpoint(id, config, checkpoint, metadata))),
    countRows: () => db.withTenant(id, async (tx) => [await tx.checkpoint.count(), await tx.checkpointWrite.count()]),
  };
}

const thread = { configurable: { thread_id: 'one' } };
const otherThread = { configurable: { thread_id: 'two' } };
const metadata = { source: 'loop', step: 1, parents: {} } as const;
const holding = (value) => ({ ...emptyCheckpoint(), channel_values: { value }, channel_versions: { value: 1 } });

Object.assign(globalThis, { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it });
// Each checkpointer gets a tenant of its own, so the suite also fails if one tenant sees another's checkpoints.
const suite = { checkpointerName: 'Weft', createCheckpointer: () => newTenant().checkpointer };
validate(suite);
deltaChannelHistoryTests(suite);

test("users' data comes back as it was, whatever it looks like", async () => {
  const text = String.raw`{"__proto__":{"a":1},"text":"\u0000\ud800","set":{"lc":2,"type":"constructor","id":["Set"],"args":[[1]]},"gone":{"lc":2,"type":"undefined"}}`;
  const { checkpointer } = newTenant();

  const config = await checkpointer.put(thread, holding(JSON.parse(text)), metadata, { value: 1 });
  await checkpointer.putWrites(config, [['value', JSON.parse(text)]], 'task');

  const tuple = await checkpointer.getTuple(thread);
  expect(JSON.stringify(tuple?.checkpoint.channel_values.value)).toBe(text);
  expect(JSON.stringify(tuple?.pendingWrites?.[0]?.[2])).toBe(text);
});

test('a task that writes twice keeps its first writes and its latest error', async () => {
  const { checkpointer } = newTenant();
  const config = await checkpointer.put(thread, emptyCheckpoint(), metadata, {});

  for (const value of ['first', 'second']) {
    await checkpointer.putWrites(
      config,
      [
        ['a', value],
        ['b', undefined],
        [ERROR, value],
      ],
      'task',
    );
  }

  expect((await checkpointer.getTuple(config))?.pendingWrites).toEqual([
    ['task', ERROR, 'second'],
    ['task', 'a', 'first'],
    ['task', 'b', undefined],
  ]);
});

test('an interrupted graph resumes, and keeps its history', async () => {
  const graph = new StateGraph(Annotation.Root({ question: Annotation, answer: Annotation }))
    .addNode('ask', ({ question }) => ({ answer: interrupt(question) }))
    .addEdge(START, 'ask')
    .addEdge('ask', END)
    .compile({ checkpointer: newTenant().checkpointer });

  await graph.invoke({ question: 'Pay?' }, thread);
  expect(await graph.invoke(new Command({ resume: 'yes' }), thread)).toEqual({ question: 'Pay?', answer: 'yes' });

  const history = [];
  for await (const { values } of graph.getStateHistory(thread)) history.push(values);
  expect(history).toEqual([{ question: 'Pay?', answer: 'yes' }, { question: 'Pay?' }, {}]);
});

describe('replacing', () => {
  test('leaves the thread one whole checkpoint', async () => {
    const { checkpointer, replace, countRows } = newTenant();
    await replace(holding('old'));
    const checkpoint = holding('new');

    await replace(checkpoint);

    expect(await checkpointer.getTuple(thread)).toEqual({
      config: { configurable: { thread_id: 'one', checkpoint_ns: '', checkpoint_id: checkpoint.id } },
      checkpoint,
      metadata,
      pendingWrites: [],
    });
    expect(await countRows()).toEqual([1, 0]);
  });

  test('overwrites a checkpoint with the same id', async () => {
    const { checkpointer, replace } = newTenant();
    const checkpoint = holding('old');

    await replace(checkpoint);
    await replace({ ...checkpoint, channel_values: { value: 'new' } });

    expect((await checkpointer.get(thread))?.channel_values).toEqual({ value: 'new' });
  });

  test('takes one statement, as does deleting, and reading takes two', async () => {
    const { id } = newTenant();
    const counts = await db.withTenant(id, async (tx) => {
      await tx.$executeRaw`SELECT`;
      const count = async (work) => {
        const before = statements;
        await work();
        return statements - before;
      };
      return [
        await count(() => tx.defer(replaceCheckpoint(id, thread, holding(1), metadata))),
        await count(() => new Checkpointer(id, (work) => work(tx)).getTuple(thread)),
        await count(() => tx.defer(deleteCheckpoints('one'))),
      ];
    });

    expect(counts).toEqual([1, 2, 1]);
  });
});

test('replacing and deleting spare other threads and other tenants', async () => {
  const [ours, theirs] = [newTenant(), newTenant()];
  await theirs.replace(holding('theirs'));
  await ours.replace(holding('other'), otherThread);
  const config = await ours.checkpointer.put(thread, holding('ours'), metadata, {});

  await ours.replace(holding('ours'));
  await ours.checkpointer.putWrites(config, [['value', 'late']], 'task');
  await ours.checkpointer.deleteThread('one');

  expect(await ours.countRows()).toEqual([1, 0]);
  expect((await ours.checkpointer.get(otherThread))?.channel_values).toEqual({ value: 'other' });
  expect((await theirs.checkpointer.get(thread))?.channel_values).toEqual({ value: 'theirs' });
});
