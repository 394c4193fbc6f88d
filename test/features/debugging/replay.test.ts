import { describe, expect } from 'vitest';
import { callBack, remoteAgent } from '../../support/agents.js';
import { chatWith, reply as say } from '../../support/chat.js';
import { chain, echoFlow } from '../../support/flows.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';
import { DAY, callsOf, child, end, flow, fork, loop, refusal, replay, start } from './forking.js';

const verdicts = async (...args) => (await replay(...args)).map(({ verdict }) => verdict);

/** A shop that has had an order of 10 and then one of 100, and reviews those above 50. */
async function shop(weft, tools) {
  const { post } = callsOf(tools);
  const version = ({ above = 50, sent = { amount: '$.amount' }, done = end('rate'), amount = {}, before = [] } = {}) =>
    chain(
      [
        ...before,
        post('rate', sent),
        {
          id: 'choose',
          type: 'condition',
          branches: [{ when: `$.amount > ${above}`, next: 'check' }],
          defaultNext: 'done',
        },
        post('check'),
        done,
      ],
      { stateSchema: { amount: { type: 'number', ...amount } } },
    );
  const workflow = await weft.publish(version());
  const runs = [
    await workflow.start({ amount: 10 }).untilFinished(),
    await workflow.start({ amount: 100 }).untilFinished(),
  ];
  return {
    workflow,
    runs,
    post,
    on: async (changes) => (await workflow.save(version(changes)), replay(weft, workflow)),
  };
}

test('each run gets a verdict, with the step at which it parts, and nothing is called or stored', async ({
  weft,
  tools,
  server,
}) => {
  const { on, runs, post } = await shop(weft, tools);
  const rows = () => server.inspect(async (tx) => [await tx.run.count(), await tx.program.count()]);
  const before = [tools.calls.length, await rows()];

  expect(await on({ before: [{ id: 'note', type: 'assign', set: { noted: true } }] })).toMatchObject([
    { run: { id: runs[1].id }, verdict: 'SAME', step: null, reason: null, output: { rate: 2 } },
    { run: { id: runs[0].id }, verdict: 'SAME' },
  ]);
  expect(await on({ above: 500 })).toMatchObject([
    {
      verdict: 'OTHER_PATH',
      step: { nodeId: 'choose', visit: 1, iteration: [], within: [] },
      reason: '"choose" would go on to "done", and not go on to "check" as in the run.',
    },
    { verdict: 'SAME' },
  ]);
  expect(await on({ above: 5 })).toMatchObject([{ verdict: 'SAME' }, { verdict: 'OTHER_PATH', liveCalls: ['check'] }]);
  expect((await on({ done: end('rate', 'amount') }))[0]).toMatchObject({
    verdict: 'OTHER_OUTPUT',
    step: { nodeId: 'done' },
    reason: 'The output would differ in `amount`.',
    output: { rate: 2, amount: 100 },
  });
  expect(await on({ amount: { maximum: 50 } })).toMatchObject([
    { verdict: 'INPUT_REFUSED', reason: expect.stringContaining('amount') },
    { verdict: 'SAME' },
  ]);
  expect(await on({ sent: { amount: { $expr: '$.amount > 50 ? 50 : $.amount' } } })).toMatchObject([
    {
      verdict: 'NEEDS_LIVE_CALL',
      step: { nodeId: 'rate' },
      reason: expect.stringContaining('another input'),
      output: null,
    },
    { verdict: 'SAME' },
  ]);
  expect((await on({ before: [post('extra')] }))[0]).toMatchObject({
    verdict: 'NEEDS_LIVE_CALL',
    liveCalls: ['extra'],
  });
  expect([tools.calls.length, await rows()]).toEqual(before);
});

test("a model's answer is reused until its prompt or settings change", async ({ weft, model }) => {
  model.script('Fine');
  const version = (changes = {}) =>
    chain([
      { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi', outputMapping: { said: '$.text' }, ...changes },
      end('said'),
    ]);
  const workflow = await weft.publish(version());
  await workflow.start().output();

  for (const [changes, verdict] of [
    [{ name: 'Ask', retry: { maxAttempts: 5 }, promptTemplate: '{{ word }}', inputMapping: { word: 'Hi' } }, 'SAME'],
    [{ promptTemplate: 'Hello' }, 'NEEDS_LIVE_CALL'],
    [{ temperature: 1 }, 'NEEDS_LIVE_CALL'],
    [{ outputMapping: { said: '$.usage' } }, 'OTHER_OUTPUT'],
  ]) {
    await workflow.save(version(changes));
    expect(await verdicts(weft, workflow)).toEqual([verdict]);
  }
  expect(model.requests).toHaveLength(1);
});

test('a call that is taken out, and branches whose targets are swapped, are another path', async ({ weft, tools }) => {
  const { post } = callsOf(tools);
  const version = (branches, nodes = [post('a', {}, { next: 'done' }), post('b')]) =>
    chain(
      [
        {
          id: 'choose',
          type: 'condition',
          branches: branches.map(([when, next]) => ({ when, next })),
          defaultNext: 'done',
        },
        ...nodes,
        end(),
      ],
      {
        stateSchema: { n: { type: 'integer' } },
      },
    );
  const workflow = await weft.publish(
    version([
      ['$.n == 1', 'a'],
      ['$.n == 2', 'b'],
    ]),
  );
  await workflow.start({ n: 1 }).output();

  await workflow.save(
    version([
      ['$.n == 2', 'b'],
      ['$.n == 1', 'a'],
    ]),
  );
  expect(await verdicts(weft, workflow)).toEqual(['SAME']);
  await workflow.save(
    version([
      ['$.n == 1', 'b'],
      ['$.n == 2', 'a'],
    ]),
  );
  expect(await replay(weft, workflow)).toMatchObject([{ verdict: 'OTHER_PATH', step: { nodeId: 'choose' } }]);
  await workflow.save(
    version(
      [
        ['$.n == 1', 'done'],
        ['$.n == 2', 'b'],
      ],
      [post('b')],
    ),
  );
  expect(await replay(weft, workflow)).toMatchObject([{ verdict: 'OTHER_PATH', step: { nodeId: 'a' } }]);
});

test('a new version of a child is gone through, and its own runs can be replayed', async ({ weft, tools }) => {
  const { post } = callsOf(tools);
  const version = (sent, done) => chain([post('a', sent), done], { id: 'inner' });
  const inner = await weft.publish(version({}, end('a')));
  const workflow = await weft.publish(chain([child('inner', { outputMapping: { got: '$' } }), end('got')]));
  await workflow.start().output();
  await workflow.start({}, { draft: true }).output();
  expect(await verdicts(weft, inner)).toEqual(['SAME']);

  await inner.publish({ ...version({}, end('a')), description: 'Only words' });
  expect(await verdicts(weft, workflow)).toEqual(['SAME']);
  await inner.publish(version({}, end()));
  expect(await replay(weft, workflow)).toMatchObject([
    { verdict: 'OTHER_OUTPUT', step: { nodeId: 'done', within: ['child'] } },
  ]);
  await inner.publish(version({ more: 1 }, end('a')));
  expect(await replay(weft, workflow)).toMatchObject([
    { verdict: 'NEEDS_LIVE_CALL', step: { nodeId: 'a', within: ['child'] } },
  ]);
});

test('a turn is replayed with its conversation, and another reply is another output', async ({ weft }) => {
  const count = { id: 'count', type: 'assign', set: { turns: { $expr: '$.turns + 1' } } };
  const stateSchema = { turns: { type: 'integer', default: 0, scope: 'conversation' } };
  const version = (text: string) => chain([count, say(text), end('turns')], { stateSchema });
  const workflow = await weft.publish(version('{{ sys.message }} {{ turns }}'));
  const chat = chatWith(weft, workflow);
  for (const message of ['Hello', 'Again']) await chat.say(message);

  expect(await verdicts(weft, workflow)).toEqual(['SAME', 'SAME']);
  await workflow.save(version('{{ sys.message }} 1'));
  expect(await verdicts(weft, workflow)).toEqual(['OTHER_OUTPUT', 'SAME']);
});

test('a report shows nothing of a run with sensitive values', async ({ weft }) => {
  const SECRET = 'top-secret-4711';
  const workflow = await weft.publish(chain([end()], { stateSchema: { value: { type: 'string', sensitive: true } } }));
  await workflow.start({ value: SECRET }).output();

  for (const [draft, verdict] of [
    [echoFlow({ id: 'flow' }), 'OTHER_OUTPUT'],
    [
      chain([{ id: 'done', type: 'end', failWith: '{{ value }}' }], { stateSchema: { value: { type: 'string' } } }),
      'OTHER_OUTPUT',
    ],
    [chain([end()], { stateSchema: { value: { type: 'integer' } } }), 'INPUT_REFUSED'],
  ]) {
    await workflow.save(draft);
    const runs = await replay(weft, workflow);
    expect(runs).toMatchObject([{ verdict }]);
    expect(JSON.stringify(runs)).not.toContain(SECRET);
  }
});

describe('a workflow against itself is the same', () => {
  test('whatever won its races, and however its calls failed and were retried', async ({ weft, tools }) => {
    const { get, post } = callsOf(tools);
    const attempts = { maxAttempts: 3, backoffMs: 1 };
    const racer = (id: string) =>
      get(id, { n: '$.n' }, { next: 'each', errorNext: 'each', retry: attempts, errorMapping: { [id]: '$.attempts' } });
    const body = [
      get('item', { i: '$.item' }, { next: 'enough' }),
      { id: 'enough', type: 'condition', branches: [{ when: '$.index == 2', next: 'stop' }], defaultNext: 'go' },
      { id: 'stop', type: 'end', break: true, output: { at: '$.sys.now' } },
      { id: 'go', type: 'end', output: { at: '$.sys.now' } },
    ];
    body[0].outputMapping = {};
    const workflow = await weft.publish(
      flow(
        [
          start(['left', 'right', 'late']),
          racer('left'),
          racer('right'),
          { id: 'late', type: 'wait', durationMs: 25, next: 'each' },
          loop(body, {
            join: 'first',
            times: 6,
            concurrency: 3,
            retry: { ...attempts, on: [500] },
            onItemError: 'skip',
            next: 'last',
          }),
          post('last', { now: '$.sys.now', run: '$.sys.runId', all: '$.all' }, { next: 'done' }),
          end('left', 'right', 'all', 'last'),
        ],
        { stateSchema: { n: { type: 'integer' } } },
      ),
    );
    let calls = 0;
    const erratic = () =>
      new Promise((resolve) => setTimeout(resolve, (++calls * 7) % 23, calls % 3 ? { nth: calls } : reply(500)));
    for (const route of ['/left', '/right', '/item', '/last']) tools.route(route, erratic);
    for (let n = 0; n < 12; n++) await workflow.start({ n }).untilFinished();

    expect(await verdicts(weft, workflow)).toEqual(Array(12).fill('SAME'));
  });

  test('when a loop timed out, was tried again, or ran by the clock', async ({ weft, tools }) => {
    const { get } = callsOf(tools);
    const timed = loop([get('slow', {}, { next: [] })], {
      times: 2,
      timeoutMs: 50,
      retry: { maxAttempts: 2, backoffMs: 1 },
      errorNext: 'stamp',
      errorMapping: { why: '$.code' },
    });
    const stamp = { id: 'stamp', type: 'assign', set: { at: '$.sys.now' } };
    const spin = {
      id: 'spin',
      type: 'loop',
      while: '$.at == $.sys.now',
      maxIterations: 20_000,
      outputMapping: { spun: '$.count' },
    };
    spin.body = { nodes: [{ id: 'turn', type: 'start', next: [] }] };
    const workflow = await weft.publish(chain([timed, stamp, spin, end('why', 'at', 'spun')]));
    tools.route('/slow', hang);
    for (let n = 0; n < 3; n++) expect(await workflow.start().output()).toMatchObject({ why: 'TIMEOUT' });

    expect(await verdicts(weft, workflow)).toEqual(['SAME', 'SAME', 'SAME']);
  });

  test('whatever people decided, and whether an agent answered, failed or was late', async ({ weft, tools }) => {
    const request = await remoteAgent(weft, tools);
    const ask = { id: 'ask', type: 'agent', agent: 'helper', mode: 'async', outputMapping: { got: '$.output' } };
    const wait = {
      id: 'wait',
      type: 'wait',
      forAgent: 'ask',
      dueInMs: '$.due',
      timeoutNext: 'review',
      errorNext: 'review',
    };
    const review = { id: 'review', type: 'human', outputMapping: { by: '$.decisions' } };
    const workflow = await weft.publish(
      chain([ask, wait, review, end('got', 'by')], { stateSchema: { due: { type: 'integer' } } }),
    );
    for (const [index, answer] of [{ output: { n: 1 } }, { error: { message: 'No' } }, undefined].entries()) {
      const run = await workflow.start({ due: answer ? DAY : 1 });
      if (answer) expect(await callBack(await request(index + 1), answer)).toBeLessThan(300);
      await run.untilWaiting();
      await (index === 1 ? run.reject() : run.approve());
      await run.untilFinished();
    }

    expect(await verdicts(weft, workflow)).toEqual(['SAME', 'SAME', 'SAME']);
  });
});

test("only the latest real runs are replayed, that have their details and are the caller's to read", async ({
  weft,
  tools,
  server,
}) => {
  const { workflow, runs } = await shop(weft, tools);
  server.advanceClock(8 * DAY);
  await server.runChore('retention');
  await weft.mutate('roleCreate', { name: 'author', permissions: ['workflows.read', 'workflows.edit', 'runs.start'] });
  const author = await weft.as('author');
  const own = await author.workflow(workflow).start({ amount: 1 }).untilFinished();
  const latest = await workflow.start({ amount: 2 }).untilFinished();
  await workflow.start({ amount: 3 }, { draft: true }).output();
  await (await fork(weft, latest, 'rate')).output();
  tools.route('/rate', hang);
  await (await workflow.start({ amount: 4 })).cancel();
  const ids = async (...args) => (await replay(...args)).map(({ run }) => run.id);

  expect(await runs[0].read('detail')).toEqual({ detail: 'SUMMARY' });
  expect(await ids(weft, workflow)).toEqual([latest.id, own.id]);
  expect(await ids(weft, workflow, { last: 1 })).toEqual([latest.id]);
  expect(await ids(author, workflow)).toEqual([own.id]);
  await refusal(replay(weft, workflow, { last: 0 }), 'INPUT_INVALID');
  await refusal(replay(weft, workflow, { last: 201 }), 'LIMIT_EXCEEDED');
  await workflow.save(chain([{ id: 'odd', type: 'nonsense' }]));
  await refusal(replay(weft, workflow), 'DRAFT_INVALID');
});

test('runs that there is no time for are counted', async ({ launch }) => {
  const { weft } = await launch({ limits: { replayMs: 0 } });
  const workflow = await weft.publish(echoFlow());
  await workflow.start().output();

  const payload = await weft.mutate(
    'workflowReplay',
    { workflowId: workflow.id },
    'replay { leftOut runs { verdict } }',
  );
  expect(payload.replay).toEqual({ leftOut: 1, runs: [] });
});
