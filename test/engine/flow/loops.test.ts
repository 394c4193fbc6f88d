import { expect } from 'vitest';
import { createGate } from '../../support/loopback.js';
import { hang, reply } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';
import { call, end, flow, human, list, loop, serve, set, start, statusesOf, when } from './nodes.js';

const test = testWith({ limits: { loopItems: 50 } });

const range = (length) => Array.from({ length }, (_, n) => n);
const looping = (keys, body, state = {}) => flow([start('each'), loop('each', keys, body), end()], state);
const give = end('give', { item: '$.item' });
const given = (items) => items.map((item) => ({ item }));
const work = (next, keys = {}) => call('work', next, { inputMapping: { item: '$.item' }, ...keys });

test('50 items at concurrency 10, the later answering sooner, are called once and kept in order', async ({
  weft,
  tools,
}) => {
  const gates = range(50).map(createGate);
  const open = { now: 0, most: 0 };
  async function answer({ body: { item } }) {
    open.most = Math.max(open.most, ++open.now);
    await (item % 10 === 9 ? tools.untilCall('/work', item + 1) : gates[item + 1].opened);
    open.now--;
    setImmediate(gates[item].open);
    return item;
  }
  await serve(weft, tools, { work: answer });
  const body = [work('give', { outputMapping: { log: '$.result' } }), give];
  const workflow = await weft.publish(looping({ over: range(50), concurrency: 10 }, body, { log: list }));

  expect(await workflow.start().output()).toEqual({ results: given(range(50)), log: range(50) });
  expect(tools.calls).toHaveLength(50);
  expect(open.most).toBe(10);
});

test("a pass never sees the last pass's own fields", async ({ weft }) => {
  const body = [
    when('even', '$.item % 2 == 0', 'write', 'give'),
    set('write', { note: 'even {{item}}' }, 'give'),
    end('give', { note: '$.note' }),
  ];

  const output = await (await weft.publish(looping({ times: 4 }, body))).start().output();

  expect(output).toEqual({ results: [{ note: 'even 0' }, { note: null }, { note: 'even 2' }, { note: null }] });
});

test('a loop of 2 in a loop of 2 runs 4 passes, which see both items, also across waits', async ({ weft }) => {
  const cell = [human('ask', 'cell'), set('cell', { log: '{{row}}{{r}}{{item}}' }, 'give'), give];
  const inner = loop('inner', { times: 2, outputMapping: { cells: '$.results' } }, cell, 'row_done');
  const body = [inner, end('row_done', { cells: '$.cells' })];
  const keys = { over: ['a', 'b'], itemAs: 'row', indexAs: 'r' };
  const run = await (await weft.publish(looping(keys, body, { log: list }))).start();

  for (let pass = 0; pass < 4; pass++) await (await run.untilWaiting()).approve();

  const row = { cells: given([0, 1]) };
  expect(await run.output()).toEqual({ log: ['a00', 'a01', 'b10', 'b11'], results: [row, row] });
  const cells = (await run.steps('nodeId iteration')).filter(({ nodeId }) => nodeId === 'cell');
  expect(cells.map(({ iteration }) => iteration.join('.'))).toEqual(['0.0', '0.1', '1.0', '1.1']);
});

test.for([
  [{ over: '$.value' }, [], { results: [] }],
  [{ over: '$.value' }, null, { results: [] }],
  [{ over: '$.value' }, [null, [1]], { results: given([null, [1]]) }],
  [{ over: '$.value' }, '["a"]', { results: given(['a']) }],
  [{ over: '$.value' }, 'a', { code: 'TYPE_MISMATCH' }],
  [{ over: '$.value' }, range(51), { code: 'LIMIT_EXCEEDED' }],
  [{ over: '$.value', maxIterations: 2 }, range(3), { code: 'ITERATION_LIMIT' }],
  [{ times: '$.value' }, 0, { results: [] }],
  [{ times: '$.value' }, '2', { results: given([0, 1]) }],
  [{ times: '$.value' }, -1, { code: 'TYPE_MISMATCH' }],
  [{ times: '$.value' }, null, { code: 'TYPE_MISMATCH' }],
  [{ times: '$.value' }, 1e12, { code: 'LIMIT_EXCEEDED' }],
])('a loop with %j and the value %j', async ([keys, value, expected], { weft }) => {
  const run = await (await weft.publish(looping(keys, [give], { value: { type: 'any' } }))).start({ value });

  expect((await run.error()) ?? (await run.output())).toMatchObject(expected);
});

test('`while` tests before each pass, and fails if it is still true at maxIterations', async ({ weft }) => {
  const body = [set('less', { n: { $expr: '$.n - 1' } }, 'bare'), end('bare')];
  const state = { n: { type: 'integer', required: true } };
  const workflow = await weft.publish(looping({ while: '$.n > 0', maxIterations: 3 }, body, state));

  expect(await workflow.start({ n: 0 }).output()).toEqual({ n: 0, results: [] });
  expect(await workflow.start({ n: 3 }).output()).toEqual({ n: 0, results: [{}, {}, {}] });
  expect(await workflow.start({ n: 4 }).error()).toMatchObject({ code: 'ITERATION_LIMIT', nodeId: 'each' });
});

const stop = end('stop', { item: '$.item' }, { break: true });

test('`break` stops only the loop that it is in', async ({ weft }) => {
  const keys = { times: 9, outputMapping: { log: '$.count' } };
  const inner = loop('inner', keys, [when('found', '$.item == $.row', 'stop', 'give'), stop, give], []);
  const workflow = await weft.publish(looping({ times: 3, itemAs: 'row' }, [inner], { log: list }));

  expect(await workflow.start().output()).toMatchObject({ log: [1, 2, 3] });
});

test('after a `break`, the passes under way finish and count', async ({ weft }) => {
  const body = [when('found', '$.item == 1', 'stop', 'ask'), human('ask', 'give'), stop, give];
  const run = await (await weft.publish(looping({ times: 9, concurrency: 2 }, body))).start().untilWaiting();

  await run.approve();

  expect(await run.output()).toEqual({ results: given([0, 1]) });
});

test.for([
  ['skip', given([0, 2])],
  ['null', [{ item: 0 }, null, { item: 2 }]],
])(
  'onItemError `%s` goes on after a failed pass, and remembers it across a wait',
  async ([onItemError, results], { weft, tools }) => {
    await serve(weft, tools, { work: ({ body }) => (body.item === 1 ? reply(400) : 1) });
    const body = [work('last'), when('last', '$.item == 2', 'ask', 'give'), human('ask', 'give'), give];
    const run = await (await weft.publish(looping({ times: 3, onItemError }, body))).start().untilWaiting();

    await run.approve();

    expect(await run.output()).toEqual({ results });
  },
);

test("a failed pass aborts the others, and takes the loop's error edge", async ({ weft, tools }) => {
  await serve(weft, tools, {
    work: ({ body }) => (body.item ? tools.untilCall('/work', 2).then(() => reply(400)) : hang()),
  });
  const keys = { times: 9, concurrency: 2, errorNext: 'done', errorMapping: { why: '{{code}} at {{nodeId}}' } };
  const run = await (await weft.publish(looping(keys, [work('give'), give]))).start();

  expect(await run.output()).toEqual({ why: 'HTTP_ERROR at work' });
  await tools.calls.find(({ body }) => body.item === 0).aborted;
  expect(await statusesOf(run)).toMatchObject({ each: ['FAILED'], work: ['TERMINATED', 'FAILED'] });
});

test("a loop's timeoutMs ends the passes of the loops inside it", async ({ weft }) => {
  const inner = loop('inner', { times: 1, outputMapping: {} }, [human('ask', [])], []);
  const run = await (await weft.publish(looping({ times: 2, timeoutMs: 900 }, [inner]))).start();

  expect(await run.error()).toMatchObject({ code: 'TIMEOUT', nodeId: 'each' });
  expect(await statusesOf(run)).toMatchObject({ each: ['FAILED'], inner: ['TERMINATED'], ask: ['TERMINATED'] });
  expect(await run.approvals()).toEqual([]);
});

test('a loop that is retried begins again at its first item', async ({ weft, tools }) => {
  await serve(weft, tools, { work: () => (tools.calls.length === 2 ? reply(503) : 1) });
  const keys = { times: 2, retry: { maxAttempts: 2, backoffMs: 1, on: ['HTTP_ERROR'] } };

  const output = await (await weft.publish(looping(keys, [work('give'), give]))).start().output();

  expect(output).toEqual({ results: given([0, 1]) });
  expect(tools.calls.map(({ body }) => body.item)).toEqual([0, 1, 0, 1]);
});

test('`terminate` in a pass ends the whole run', async ({ weft }) => {
  const body = [when('found', '$.item == 1', 'give', []), { ...give, terminate: true }];
  const run = await (await weft.publish(looping({ times: 9 }, body))).start();

  expect(await run.output()).toEqual({ item: 1 });
  expect((await statusesOf(run)).each).toEqual(['TERMINATED']);
});

test('visits are counted afresh in each pass', async ({ weft }) => {
  const count = set('count', { n: { $expr: 'coalesce($.n, 0) + 1' } }, 'again', { maxVisits: 2 });
  const body = [count, when('again', '$.n < 2', 'count', 'give'), end('give', { n: '$.n' })];

  const output = await (await weft.publish(looping({ times: 2 }, body))).start().output();

  expect(output).toEqual({ results: [{ n: 2 }, { n: 2 }] });
});

test('a loop whose deadline comes together with a failed pass still waits out its backoff', async ({ launch }) => {
  const { server, weft } = await launch();
  const hour = 3_600_000;
  const keys = { times: 1, timeoutMs: 2 * hour, retry: { maxAttempts: 2, backoffMs: hour, on: ['TIMEOUT'] } };
  const each = loop('each', keys, [human('ask', [], { timeoutMs: hour })], []);
  const ir = flow([start(['each', 'wake']), each, human('wake', 'last'), human('last', [])]);
  const run = await (await weft.publish(ir)).start().untilWaiting();

  server.advanceClock(3 * hour);
  await run.approve({ nodeId: 'wake' });
  await run.untilEvent('STEP_WAITING', 'last');

  expect((await statusesOf(run)).ask).toEqual(['FAILED']);
  expect((await run.step('each')).attempts).toBe(1);
});
