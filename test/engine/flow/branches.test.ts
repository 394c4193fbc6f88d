import { describe, expect } from 'vitest';
import { createGate } from '../../support/loopback.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { call, end, flow, human, list, loop, serve, set, start, statusesOf, when } from './nodes.js';

const flag = { flag: { type: 'boolean', required: true } };

describe('joins', () => {
  test('several starts run side by side, and ends merge in the order of the document', async ({ weft, tools }) => {
    await serve(weft, tools, { a: () => tools.untilCall('/b').then(() => 1), b: 2 });
    const ends = [end('first', { a: 1, both: 'first' }), end('second', { b: 2, both: 'second' })];
    const nodes = [start('a'), start('b', 'other'), call('a', 'first'), call('b', 'second'), ...ends];

    expect(await (await weft.publish(flow(nodes))).start().output()).toEqual({ a: 1, b: 2, both: 'second' });
  });

  test('an end that two reviewers reject to acts on one rejection if its join is `first`', async ({ weft }) => {
    const reviews = ['a', 'b'].map((id) => human(id, 'paid', { rejectNext: 'refused' }));
    const ends = [end('paid', { paid: true }, { join: 'all' }), end('refused', { paid: false }, { join: 'first' })];
    const run = await (await weft.publish(flow([start(['a', 'b']), ...reviews, ...ends]))).start().untilWaiting();

    await run.reject({ nodeId: 'b' });

    expect(await run.output()).toEqual({ paid: false });
    expect(await statusesOf(run)).toMatchObject({ a: ['TERMINATED'] });
  });

  test('an exit of a cycle fires a `first` join although the round was to go back', async ({ weft }) => {
    const reviews = ['a', 'b'].map((id) => human(id, 'done', { rejectNext: 'write' }));
    const nodes = [start('write'), set('write', { log: 'x' }, ['a', 'b']), ...reviews];
    const workflow = await weft.publish(flow([...nodes, end('done', undefined, { join: 'first' })], { log: list }));
    const run = await workflow.start().untilWaiting();

    await run.reject({ nodeId: 'a' });
    await run.approve({ nodeId: 'b' });

    expect(await run.output()).toEqual({ log: ['x'] });
  });

  test('a node that two true conditions lead to runs once', async ({ weft }) => {
    const tests = ['a', 'b'].map((id) => when(id, '$.flag', 'x', []));
    const nodes = [start(['a', 'b']), ...tests, set('x', { log: 'x' }, 'done', { join: 'any' }), end()];
    const workflow = await weft.publish(flow(nodes, { ...flag, log: list }));

    expect(await workflow.start({ flag: true }).output()).toMatchObject({ log: ['x'] });
  });

  test('a join runs once, after the taken path of a condition on one side', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: 'slow' });
    const nodes = [
      start(['choose', 'quick']),
      when('choose', '$.flag', 'slow', 'untaken'),
      call('slow', 'done', { outputMapping: { log: '$.result' } }),
      set('untaken', { log: 'untaken' }, 'done'),
      set('quick', { log: 'quick' }, 'done'),
      end('done', { log: '$.log' }),
    ];
    const run = await (await weft.publish(flow(nodes, { ...flag, log: list }))).start({ flag: true });

    expect(await run.output()).toEqual({ log: ['slow', 'quick'] });
    expect(await statusesOf(run)).toMatchObject({ untaken: ['SKIPPED'], done: ['COMPLETED'] });
  });

  test('`first` aborts the slower branch, and keeps what that branch had written', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: hang, later: 0, quick: () => tools.untilCall('/slow').then(() => 'quick') });
    const nodes = [
      start(['note', 'quick']),
      set('note', { noted: true }, 'slow'),
      call('slow', 'later'),
      call('later', 'done', { outputMapping: { winner: '$.result' } }),
      call('quick', 'done', { outputMapping: { winner: '$.result' } }),
      end('done', undefined, { join: 'first' }),
    ];
    const run = await (await weft.publish(flow(nodes))).start();

    expect(await run.output()).toEqual({ noted: true, winner: 'quick' });
    await tools.callsTo('/slow')[0].aborted;
    expect(await statusesOf(run)).toMatchObject({ slow: ['TERMINATED'], later: ['SKIPPED'], done: ['COMPLETED'] });
  });

  test('a failure with no error edge terminates the other branches', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: hang, bad: () => tools.untilCall('/slow').then(() => reply(400)) });
    const branches = [call('slow', 'done'), call('bad', 'done'), human('ask', 'done')];
    const run = await (await weft.publish(flow([start(['slow', 'bad', 'ask']), ...branches, end()]))).start();

    expect(await run.error()).toMatchObject({ code: 'HTTP_ERROR', nodeId: 'bad' });
    await tools.callsTo('/slow')[0].aborted;
    expect(await run.approvals()).toEqual([]);
    expect(await statusesOf(run)).toEqual({
      start: ['COMPLETED'],
      slow: ['TERMINATED'],
      bad: ['FAILED'],
      ask: ['TERMINATED'],
    });
  });

  test('`terminate` ends the run with its own output alone', async ({ weft }) => {
    const stop = end('stop', { stopped: true }, { terminate: true });
    const nodes = [start(['early', 'a', 'b']), end('early', { early: 1 }), human('a', 'stop'), human('b', []), stop];
    const run = await (await weft.publish(flow(nodes))).start().untilWaiting();

    await run.approve({ nodeId: 'a' });

    expect(await run.output()).toEqual({ stopped: true });
    expect(await statusesOf(run)).toMatchObject({ early: ['COMPLETED'], b: ['TERMINATED'] });
  });

  test("an end's default output is the state when the run completes", async ({ weft }) => {
    const nodes = [start(['done', 'ask']), end(), human('ask', [], { outputMapping: { said: '$.comment' } })];
    const run = await (await weft.publish(flow(nodes))).start().untilWaiting();

    await run.approve({ comment: 'later' });

    expect(await run.output()).toEqual({ said: 'later' });
  });
});

describe('reducers', () => {
  test.for(['abc', 'cba', 'bca'])('follow `next` when branches finish as %s', async (order, { weft, tools }) => {
    const gates = { a: createGate(), b: createGate(), c: createGate() };
    const answer = (id, n) => () => gates[id].opened.then(() => ({ id, n, seen: { [id]: true, last: id } }));
    await serve(weft, tools, { a: answer('a', 0.1), b: answer('b', 0.2), c: answer('c', 0.3) });
    const outputMapping = { log: '$.result.id', total: '$.result.n', seen: '$.result.seen' };
    const nodes = [start(['a', 'b', 'c']), ...['c', 'a', 'b'].map((id) => call(id, 'done', { outputMapping })), end()];
    const state = { log: list, total: { type: 'number', reducer: 'sum' }, seen: { type: 'object', reducer: 'merge' } };
    const run = await (await weft.publish(flow(nodes, state))).start();

    for (const id of order) {
      gates[id].open();
      await run.untilEvent('STEP_FINISHED', id);
    }

    const seen = { a: true, b: true, c: true, last: 'c' };
    expect(await run.output()).toEqual({ log: ['a', 'b', 'c'], total: 0.1 + 0.2 + 0.3, seen });
  });

  test('`reset` restores the default before `set` writes, and both outlast a wait', async ({ weft }) => {
    const nodes = [
      start('fill'),
      set('fill', { log: ['b', 'c'], note: 'x' }, 'clear'),
      set('clear', { log: '{{log | size}}' }, 'ask', { reset: ['log', 'note'] }),
      human('ask', 'done'),
      end(),
    ];
    const run = await (await weft.publish(flow(nodes, { log: { ...list, default: ['a'] } }))).start().untilWaiting();

    await run.approve();

    expect(await run.output()).toEqual({ log: ['a', '3'] });
  });
});

describe('going back', () => {
  const drafts = { drafts: { type: 'integer', reducer: 'sum', default: 0 } };
  const counting = (keys, ...rest) =>
    flow(
      [
        start('draft'),
        set('draft', { drafts: 1 }, 'check', keys),
        when('check', '$.drafts < $.to', 'draft', 'done'),
        end(),
        ...rest,
      ],
      { ...drafts, to: { type: 'integer', required: true } },
    );

  test('two rejections and an approval make three drafts, three approvals and one end', async ({ weft }) => {
    const review = human('review', 'done', { title: 'Draft {{drafts}}', rejectNext: 'draft' });
    const nodes = [start('draft'), set('draft', { drafts: 1 }, 'review'), review, end()];
    const run = await (await weft.publish(flow(nodes, drafts))).start();

    const asked = [];
    for (const decide of [run.reject, run.reject, run.approve]) {
      await run.untilWaiting();
      asked.push(...(await run.approvals()));
      await decide();
    }

    expect(await run.output()).toEqual({ drafts: 3 });
    expect(asked.map(({ title }) => title)).toEqual(['Draft 1', 'Draft 2', 'Draft 3']);
    expect(new Set(asked.map(({ id }) => id)).size).toBe(3);
    expect((await statusesOf(run)).done).toEqual(['COMPLETED']);
    expect((await run.step('draft')).visit).toBe(3);
  });

  test("it waits for the round's other reviewer, whose approval then does not count", async ({ weft }) => {
    const reviews = ['a', 'b'].map((id) => human(id, 'done', { rejectNext: 'draft' }));
    const nodes = [
      start('draft'),
      set('draft', { drafts: 1 }, ['a', 'b']),
      ...reviews,
      end('done', undefined, { join: 'all' }),
    ];
    const run = await (await weft.publish(flow(nodes, drafts))).start().untilWaiting();

    await run.reject({ nodeId: 'a' });
    await run.untilWaiting();
    expect((await statusesOf(run)).draft).toHaveLength(1);
    await run.approve({ nodeId: 'b' });
    await run.untilWaiting();
    await run.approve({ nodeId: 'a' });
    await run.untilWaiting();
    await run.approve({ nodeId: 'b' });

    expect(await run.output()).toEqual({ drafts: 2 });
  });

  test.for([
    [undefined, 25],
    [3, 3],
    [40, 40],
  ])('with maxVisits %s on one node, a cycle may run %i times', async ([maxVisits, most], { weft }) => {
    const workflow = await weft.publish(counting({ maxVisits }));

    expect(await workflow.start({ to: most }).output()).toMatchObject({ drafts: most });
    expect(await workflow.start({ to: most + 1 }).error()).toMatchObject({ code: 'VISIT_LIMIT', nodeId: 'draft' });
  });

  test('the visit past the limit takes the error edge', async ({ weft }) => {
    const keys = { maxVisits: 2, errorNext: 'gaveUp', errorMapping: { why: '$.code' } };
    const workflow = await weft.publish(counting(keys, end('gaveUp')));

    expect(await workflow.start({ to: 9 }).output()).toEqual({ to: 9, drafts: 2, why: 'VISIT_LIMIT' });
  });

  test('an error edge goes back, and each visit is a call with its own key', async ({ weft, tools }) => {
    await serve(weft, tools, { send: ({ body }) => (body.draft < 3 ? reply(422) : 'ok') });
    const keys = {
      inputMapping: { draft: '$.drafts' },
      errorNext: 'draft',
      errorMapping: { log: '{{nodeId}} {{code}}' },
    };
    const nodes = [start('draft'), set('draft', { drafts: 1 }, 'send'), call('send', 'done', keys), end()];
    const run = await (await weft.publish(flow(nodes, { ...drafts, log: list }))).start();

    expect(await run.output()).toEqual({ drafts: 3, log: ['send HTTP_ERROR', 'send HTTP_ERROR'] });
    expect((await statusesOf(run)).send).toEqual(['FAILED', 'FAILED', 'COMPLETED']);
    expect(new Set(tools.calls.map(({ headers }) => headers['idempotency-key'])).size).toBe(3);
  });

  test('an error edge to its own node cannot outlast maxVisits', async ({ weft, tools }) => {
    await serve(weft, tools, { send: reply(422) });
    const nodes = [start('send'), call('send', 'done', { errorNext: 'send', maxVisits: 2 }), end()];

    expect(await (await weft.publish(flow(nodes))).start().error()).toMatchObject({ code: 'VISIT_LIMIT' });
    expect(tools.calls).toHaveLength(2);
  });
});

describe('approvals', () => {
  const payment = (join?) =>
    flow([
      start(['a', 'b']),
      ...['a', 'b'].map((id) => human(id, 'pay', { rejectNext: [] })),
      call('pay', 'done', { join }),
      end(),
    ]);

  test.for([[['a'], ['b']], [['b'], ['a']], [['a', 'b']]].map((turns) => ({ turns })))(
    'decided as $turns lead to one payment',
    async ({ turns }, { weft, tools }) => {
      await serve(weft, tools, { pay: 1 });
      const run = await (await weft.publish(payment('all'))).start();

      for (const together of turns) {
        await run.untilWaiting();
        expect(tools.calls).toEqual([]);
        await Promise.all(together.map((nodeId) => run.approve({ nodeId })));
      }

      await run.output();
      expect(tools.calls).toHaveLength(1);
    },
  );

  test('a payment after two of them needs a stated join, and with `all` one rejection stops it', async ({
    weft,
    tools,
  }) => {
    await serve(weft, tools, { pay: 1 });
    const workflow = await weft.create(payment());
    await expect(workflow.publish()).rejects.toMatchObject({ code: 'DRAFT_INVALID' });
    expect((await workflow.read()).draft.diagnostics).toMatchObject([{ code: 'JOIN_AMBIGUOUS', nodeId: 'pay' }]);

    await workflow.publish(payment('all'));
    const run = await workflow.start().untilWaiting();
    await run.approve({ nodeId: 'a' });
    await run.reject({ nodeId: 'b' });

    expect(await run.output()).toEqual({});
    expect(await statusesOf(run)).toMatchObject({ pay: ['SKIPPED'], done: ['SKIPPED'] });
    expect(tools.calls).toEqual([]);
  });

  test('a branch goes on from its approval while a sibling call is still under way', async ({ weft, tools }) => {
    await serve(weft, tools, { slow: () => tools.untilCall('/after').then(() => 1), after: 2 });
    const branches = [call('slow', 'done'), human('ask', 'after'), call('after', 'done')];
    const run = await (await weft.publish(flow([start(['slow', 'ask']), ...branches, end()]))).start();
    await Promise.all([run.untilEvent('STEP_WAITING', 'ask'), tools.untilCall('/slow')]);
    expect(await run.status()).toBe('RUNNING');

    await run.approve();

    await run.output();
    expect(tools.calls.map(({ path }) => path)).toEqual(['/slow', '/after']);
  });

  const review = [
    human('ask', 'said', { title: '{{item}}', outputMapping: { answer: '$.comment' } }),
    end('said', { item: '$.item', answer: '$.answer' }),
  ];
  const answered = ['a', 'b', 'c'].map((item) => ({ item, answer: `yes to ${item}` }));
  const approve = (weft, { id, title }) =>
    weft.mutate('approvalDecide', { approvalId: id, approved: true, comment: `yes to ${title}` });

  test.for([1, 2, 3])(
    'in %i passes at a time, the last decided first, each answer finds its pass',
    async (concurrency, { weft }) => {
      const nodes = [start('each'), loop('each', { over: ['a', 'b', 'c'], concurrency }, review), end()];
      const run = await (await weft.publish(flow(nodes))).start();

      for (let left = 3; left > 0; left--) {
        await run.untilWaiting();
        const open = await run.approvals();
        expect(open).toHaveLength(Math.min(left, concurrency));
        await approve(weft, open.at(-1));
      }

      expect(await run.output()).toEqual({ results: answered });
    },
  );

  test('in the children of a loop, all decided at the same moment', async ({ weft, server }) => {
    await weft.publish(flow([start('ask'), ...review], { item: { type: 'string' } }, { id: 'child' }));
    const mappings = { inputMapping: { item: '$.item' }, outputMapping: { got: '$.output' } };
    const body = [
      { id: 'child', type: 'subgraph', workflow: 'child', ...mappings, next: 'got' },
      end('got', { item: '$.got.item', answer: '$.got.answer' }),
    ];
    const nodes = [start('each'), loop('each', { over: ['a', 'b', 'c'], concurrency: 3 }, body), end()];
    const run = await (await weft.publish(flow(nodes))).start();
    await run.untilEvent('RUN_WAITING');
    const children = await server.inspect((tx) => tx.run.findMany({ where: { parentId: run.id } }));
    const open = await Promise.all(children.map(async (child) => (await weft.run(child).untilWaiting()).approvals()));

    await Promise.all(open.flat().map((approval) => approve(weft, approval)));

    expect(await run.output()).toEqual({ results: answered });
  });
});
