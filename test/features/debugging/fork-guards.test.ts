import { describe, expect } from 'vitest';
import { createFaults } from '../../guarantees/faults.js';
import { registerAgent } from '../../support/agents.js';
import { answer, chatWith } from '../../support/chat.js';
import { chain } from '../../support/flows.js';
import { setQuotas } from '../../support/quotas.js';
import { STEP } from '../../support/run-handle.js';
import { reply } from '../../support/tool-server.js';
import { testWith } from '../../support/weft.js';
import { DAY, callsOf, child, childOf, end, fork, loop, refusal, reusedIn } from './forking.js';

const faults = createFaults();
const test = testWith({ onFaultPoint: faults.onFaultPoint });

const review = (rest = {}) => ({ id: 'review', type: 'human', inputMapping: { amount: '$.a' }, ...rest });

async function approved(starting, by) {
  const run = await starting.untilWaiting();
  await by.run(run).approve();
  return run.untilFinished();
}

describe('an approval', () => {
  test('is reused only while what was shown and who had to decide are unchanged', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const version = (changes = {}) => chain([post('a'), review(changes), post('pay'), end('pay')]);
    const workflow = await weft.publish(version());
    const run = await approved(workflow.start(), weft);

    const again = await fork(weft, run, 'pay');
    await again.output();
    expect(await reusedIn(again)).toEqual(['a', 'review']);

    const edited = await (await fork(weft, run, 'a', { output: { body: { nth: 1000 } } })).untilWaiting();
    expect(await edited.approvals()).toMatchObject([{ context: { amount: 1000 } }]);

    const changes = [
      { title: 'Other' },
      { inputMapping: {} },
      { quorum: 2 },
      { assignees: { roles: 'admin' } },
      { excludeStarter: true },
    ];
    for (const change of changes) {
      await workflow.save(version(change));
      expect(await reusedIn(await (await fork(weft, run, 'pay', { draft: true })).untilWaiting())).toEqual(['a']);
    }
  });

  test('cannot be given or skipped by an edit, except in a test of the draft', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const asking = await weft.publish(chain([review({ inputMapping: {} }), end()], { id: 'asking' }));
    await registerAgent(weft, 'helper', { workflowId: asking.id });
    const cases = [
      [review(), { approved: true }],
      [loop([review({ next: [] })], { times: 1 }), { results: [] }],
      [child('asking'), { output: {} }],
      [{ id: 'ask', type: 'agent', agent: 'helper' }, { output: {} }],
      [loop([child('asking', { next: [] })], { id: 'nested', times: 1 }), { results: [] }],
    ];
    for (const [node, output] of cases) {
      const workflow = await weft.publish(chain([post('a'), node, end()], { id: node.id }));
      const run = await workflow.start();
      await run.untilEvent('STEP_STARTED', node.id);

      await refusal(fork(weft, run, node.id, { output }), 'DECISION_REQUIRED');
      expect(await (await fork(weft, run, node.id, { output, draft: true })).output()).toEqual({});
    }
  });

  test('excludes whoever started the original, or any fork of it', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    await weft.publish(chain([review({ excludeStarter: true, inputMapping: {} }), end()], { id: 'asking' }));
    const workflow = await weft.publish(chain([child('asking'), post('pay'), end()]));
    const [second, third, decider] = await Promise.all([weft.as('admin'), weft.as('admin'), weft.as('admin')]);
    async function untilChildAsks(starting) {
      const parent = await starting;
      await parent.untilEvent('STEP_WAITING', 'child');
      await (await childOf(weft, parent)).untilWaiting();
      return parent;
    }
    const run = await untilChildAsks(workflow.start());

    const first = await untilChildAsks(fork(second, run, 'child'));
    const last = await untilChildAsks(fork(third, first, 'child'));
    for (const starter of [weft, second, third]) await refusal(starter.run(last).approve(), 'STARTER_EXCLUDED');
    expect((await weft.query('{ approvals(view: INBOX) { nodes { id } } }')).approvals.nodes).toEqual([]);
    await decider.run(last).approve();
    await last.output();

    // Their own approval would let them pay again with nobody else's word.
    await untilChildAsks(fork(decider, last, 'pay'));
    await (await fork(third, last, 'pay')).output();
  });

  test('lets someone who only starts runs resume theirs once, and never pay twice', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const runner = await weft.as('runner');
    const workflow = await weft.publish(chain([post('a'), review(), post('pay'), end()]));
    tools.route('/pay', reply(500));
    const run = await approved(runner.workflow(workflow).start(), weft);
    tools.route('/pay', {});

    const resumed = await fork(runner, run, 'pay');
    await resumed.output();
    await (await fork(runner, run, 'pay')).untilWaiting();
    await (await fork(runner, resumed, 'pay')).untilWaiting();
    expect(counts('a', 'pay')).toEqual([1, 2]);
  });

  test.for(['child', 'each', 'lookup'])(
    'is asked for again if such a resumption from "%s" would pay again',
    async (from, { weft, tools }) => {
      const { post, counts } = callsOf(tools);
      const runner = await weft.as('runner');
      const [pay, mail] = [post('pay'), post('mail')];
      await weft.publish(chain([pay, mail, end()], { id: 'inner' }));
      const nodes = {
        child: [child('inner')],
        each: [
          loop(
            [
              { ...pay, next: 'mail' },
              { ...mail, next: [] },
            ],
            { times: 1 },
          ),
        ],
        lookup: [loop([post('lookup', {}, { next: [] })], { times: 1, onItemError: 'skip' }), pay, mail],
      }[from];
      const workflow = await weft.publish(chain([review({ inputMapping: {} }), ...nodes, end()]));
      for (const route of ['/lookup', '/mail']) tools.route(route, reply(500));
      const run = await approved(runner.workflow(workflow).start(), weft);

      const again = await fork(runner, run, from, { waitMs: 60_000 });

      expect([await reusedIn(again), counts('pay')]).toEqual([[], [1]]);
    },
  );

  test('is reused by such a resumption from the step that failed in a child', async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const runner = await weft.as('runner');
    await weft.publish(chain([post('pay'), post('mail'), end()], { id: 'inner' }));
    const workflow = await weft.publish(chain([review({ inputMapping: {} }), child('inner'), end()]));
    tools.route('/mail', reply(500));
    const run = await approved(runner.workflow(workflow).start(), weft);
    tools.route('/mail', {});

    await (await fork(runner, await childOf(weft, run), 'mail')).output();

    expect(counts('pay', 'mail')).toEqual([1, 2]);
  });
});

test('an edit, the draft and an old version need the right to edit, and the log has no values', async ({
  weft,
  tools,
  server,
}) => {
  const { post } = callsOf(tools);
  const runner = await weft.as('runner');
  const workflow = await weft.publish(chain([post('a'), end('a')]));
  const run = await runner.workflow(workflow).start().untilFinished();
  const output = { body: { nth: 'private' } };

  await refusal(fork(runner, run, 'a', { output }), 'FORBIDDEN');
  await refusal(fork(runner, run, 'a', { draft: true }), 'FORBIDDEN');
  await workflow.publish(chain([end()]));
  await refusal(fork(runner, run, 'a'), 'FORBIDDEN');

  const { id: targetId } = await fork(weft, run, 'a', { output });
  const entry = await server.inspect((tx) => tx.auditEntry.findFirst({ where: { targetId } }));
  const details = Buffer.from(entry.details).toString();
  expect([entry.action, JSON.parse(details)]).toMatchObject([
    'run.forked',
    { runId: run.id, nodeId: 'a', edited: true },
  ]);
  expect(details).not.toContain('private');
});

test('a child in another workspace is neither edited nor read by way of a fork', async ({ weft, tools }) => {
  const { post } = callsOf(tools);
  const workspaceId = await weft.createWorkspace();
  const inner = await weft.publish(chain([post('a'), end()], { id: 'inner' }), { workspaceId });
  await registerAgent(weft, 'helper', { workflowId: inner.id });
  const workflow = await weft.publish(chain([{ id: 'ask', type: 'agent', agent: 'helper' }, post('b'), end()]));
  const run = await workflow.start().untilFinished();
  const below = await childOf(weft, run);
  const here = await weft.as('configurator', { workspaceId: weft.workspaceId });
  const there = await weft.as('configurator', { workspaceId });

  await refusal(fork(here, below, 'a', { output: { body: {} } }), 'NOT_FOUND');
  await refusal(fork(there, below, 'a'), 'NOT_FOUND');
  const again = await fork(here, run, 'ask');
  await again.output();
  expect((await again.steps('childRun { id }')).filter(({ childRun }) => childRun)).toEqual([]);

  // As its starter they could read the fork's child, and in it the results of one that they may not read.
  const both = await weft.member('configurator', { workspaceId: weft.workspaceId });
  await weft.mutate('grantCreate', { memberId: both.memberId, role: 'runner', workspaceId });
  await refusal(fork(both, run, 'b'), 'FORBIDDEN');
  await weft.mutate('grantCreate', { memberId: both.memberId, role: 'viewer', workspaceId });
  await refusal(fork(both, below, 'a', { output: { body: {} } }), 'FORBIDDEN');
  expect(await (await fork(both, below, 'a')).output()).toEqual({});
});

describe('sensitive values', () => {
  const SECRET = 'top-secret-4711';
  const shown = async (run) => JSON.stringify([await run.read(), await run.steps(STEP), await run.events()]);

  test('reach the calls of a fork and not its trace, even on a draft', async ({ weft, tools }) => {
    const { post } = callsOf(tools);
    const version = ({ field = { sensitive: true }, to = 'token', output = [] } = {}) =>
      chain(
        [
          post('login', {}, { outputMapping: { [to]: '$.body.token' } }),
          post('use', { pin: '$.pin', token: `$.${to}` }),
          end(...output),
        ],
        {
          stateSchema: { pin: { type: 'string', ...field }, token: { type: 'string', sensitive: true } },
        },
      );
    const [plain, moved, named] = [
      version({ field: {} }),
      version({ to: 'open' }),
      version({ output: ['pin', 'token'] }),
    ];
    const workflow = await weft.publish(version());
    tools.route('/login', { token: `${SECRET}-token` });
    const run = await workflow.start({ pin: SECRET }).untilFinished();

    const again = await (await fork(weft, run, 'use')).untilFinished();
    expect(tools.callsTo('/use')[1].body).toEqual({ pin: SECRET, token: `${SECRET}-token` });
    expect(await shown(again)).not.toContain(SECRET);
    await refusal(fork(weft, run, 'login', { output: (await run.step('login')).output }), 'INPUT_INVALID');

    for (const draft of [plain, moved]) {
      await workflow.save(draft);
      await refusal(fork(weft, run, 'use', { draft: true }), 'INPUT_INVALID');
    }
    await workflow.save(named);
    const tried = await fork(weft, run, 'use', { draft: true });
    expect(await tried.output()).toEqual({ pin: '[sensitive]', token: '[sensitive]' });
  });

  test("stay masked when only an agent's workflow knows them to be", async ({ weft, tools }) => {
    const { post, counts } = callsOf(tools);
    const login = post('login', {}, { outputMapping: { token: '$.body.token' } });
    tools.route('/login', { token: SECRET });
    const stateSchema = { token: { type: 'string', sensitive: true } };
    const inner = await weft.publish(chain([login, end('token')], { id: 'inner', stateSchema }));
    await registerAgent(weft, 'helper', { workflowId: inner.id });
    const ask = { id: 'ask', type: 'agent', agent: 'helper', outputMapping: { got: '$.output.token' } };
    const run = await (await weft.publish(chain([ask, post('use', { got: '$.got' }), end()]))).start().untilFinished();

    const again = await fork(weft, run, 'use');
    await again.output();

    expect(await shown(again)).not.toContain(SECRET);
    expect(await reusedIn(await childOf(weft, again))).toEqual(['login']);
    expect([counts('login'), tools.callsTo('/use')[1].body]).toEqual([[1], { got: SECRET }]);
  });
});

test('a fork of a turn sees its message and memory, and writes nothing to the conversation', async ({
  weft,
  model,
}) => {
  model.script('one', 'two', 'other', 'three');
  await weft.publish(chain([answer({ memory: { turns: 5 } }), end()], { id: 'inner' }));
  const count = { id: 'count', type: 'assign', set: { turns: { $expr: '$.turns + 1' } } };
  const stateSchema = { turns: { type: 'integer', default: 0, scope: 'conversation' } };
  const chat = chatWith(weft, await weft.publish(chain([child('inner'), count, end('turns')], { stateSchema })));
  await chat.say('Hello');
  const turn = await chat.send('Again', { waitMs: 60_000 });

  const again = await fork(weft, turn, 'child', { draft: true });

  expect(await again.output()).toEqual({ turns: 2 });
  expect(model.requests[2].body.messages).toEqual(model.requests[1].body.messages);
  expect(await again.read('conversationId')).toEqual({ conversationId: null });
  expect(await chat.texts()).toEqual(['Hello', 'one', 'Again', 'two']);
  expect(await (await chat.send('More')).output()).toEqual({ turns: 3 });
});

test('a suspended tenant cannot fork, and a fork waits within the quotas', async ({ weft, model }) => {
  model.script('ok');
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi' };
  const run = await (await weft.publish(chain([ask, end()]))).start().untilFinished();

  await setQuotas(weft, { monthlyTokens: 0 });
  expect(await (await fork(weft, run, 'ask')).error()).toMatchObject({ code: expect.stringMatching(/BUDGET|QUOTA/) });
  expect(await (await fork(weft, run, 'done')).output()).toEqual({});
  await weft.operator.mutate('tenantSuspend', { tenantId: weft.tenantId });
  await refusal(fork(weft, run, 'ask'), 'TENANT_SUSPENDED');
});

test('a fork goes on from whichever of its commits fails', async ({ weft, tools }) => {
  const { post, counts } = callsOf(tools);
  const each = loop([post('a', { item: '$.item' }, { next: [] })], { times: 4, concurrency: 4 });
  const run = await (
    await weft.publish(chain([post('first'), each, post('last'), end('first')]))
  )
    .start()
    .untilFinished();

  for (const nth of [1, 2, 3]) {
    faults.at('beforeCommit', () => Promise.reject(new Error('The database is gone')), { nth });
    const again = await fork(weft, run, 'a');
    expect(await again.output()).toEqual({ first: 1 });
    expect(await reusedIn(again)).toEqual(['first', 'a', 'a', 'a']);
  }
  expect(counts('first', 'a', 'last')).toEqual([1, 7, 4]);
});

test('a fork outlives a restart and the original, with its large values and files', async ({
  weft,
  stranger,
  tools,
  server,
}) => {
  const { post, counts } = callsOf(tools);
  const large = 'x'.repeat(50_000);
  const read = {
    id: 'read',
    type: 'tool',
    toolName: 'fileText',
    inputMapping: { file: '$.file' },
    outputMapping: { text: '$.result' },
  };
  const each = loop([post('a', {}, { next: 'review' }), review({ next: 'b' }), post('b', {}, { next: [] })], {
    times: 1,
  });
  const fetch = post('fetch', {}, { outputMapping: { large: '$.body.large' } });
  const ir = chain([fetch, each, read, end('large', 'text')], { stateSchema: { file: { type: 'file' } } });
  tools.route('/fetch', { large });
  const run = await approved((await weft.publish(ir)).start({ file: await weft.upload('a.txt', 'Dear all') }), weft);
  const foreign = await stranger.upload('b.txt', 'Theirs');
  await refusal(fork(weft, run, 'fetch', { output: { body: foreign } }), 'NOT_FOUND');
  const again = await (await fork(weft, run, 'review')).untilWaiting();

  server.advanceClock(8 * DAY);
  await server.runChore('retention');
  await expect(fork(weft, run, 'b')).rejects.toMatchObject({
    code: 'RUN_EXPIRED',
    message: expect.stringContaining('cannot be forked'),
  });
  server.advanceClock(100 * DAY);
  await server.runChore('retention');
  await server.restart();
  await again.approve();

  expect(await again.output()).toEqual({ large, text: 'Dear all' });
  expect(await again.read('forkedFrom { id } forkedStep { id }')).toEqual({ forkedFrom: null, forkedStep: null });
  expect(counts('fetch', 'a', 'b')).toEqual([1, 1, 2]);
});

test('a run that is no fork reads no recordings', async ({ launch }) => {
  const queries = [];
  const { weft } = await launch({ onQuery: (query) => queries.push(JSON.stringify(query)) });
  const run = await approved((await weft.publish(chain([review({ inputMapping: {} }), end()]))).start(), weft);
  await run.read('forkedFrom { id } forkedStep { id }');
  expect(queries.filter((query) => query.includes('recordings'))).toEqual([]);

  await (await fork(weft, run, 'done')).output();
  expect(queries.some((query) => query.includes('recordings'))).toBe(true);
});
