import { agentFlow } from '../../support/agents.js';
import { answer, chatWith, reply } from '../../support/chat.js';
import { casesOf } from '../../support/cases.js';
import { chain } from '../../support/flows.js';
import { createSchedule } from '../../support/schedules.js';

const log = { type: 'array', reducer: 'append' };
const done = { id: 'done', type: 'end', output: { log: '$.log' } };
const flowOf = (id, nodes, fields = {}) => chain([...nodes, done], { id, stateSchema: { log, ...fields } });
const review = (id, rest = {}) => ({ id, type: 'human', title: id, outputMapping: { log: '$.comment' }, ...rest });
const pay = (id, what = id, rest = {}) => ({
  id,
  type: 'tool',
  toolName: 'pay',
  inputMapping: { what },
  outputMapping: { log: '$.result.got.what' },
  ...rest,
});

/** Leaves versions, a canary, a case, a schedule, a file, a conversation, and runs that ended in each way. */
export async function makeHistory(weft) {
  const fields = { letter: { type: 'string' }, card: { type: 'string', sensitive: true }, scan: { type: 'file' } };
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Fine', outputMapping: { log: '$.text' } };
  const orders = await weft.publish(flowOf('orders', [pay('pay', '$.card'), review('review')], fields));
  const text = 'Größe;数量\n42;7\n';
  const scan = await weft.upload('größen.csv', text, 'text/csv');
  const input = { letter: 'Long enough to be stored by its hash. '.repeat(250), card: '4000-0000-1234', scan };
  for (const end of ['approve', 'reject', 'cancel']) {
    const run = await orders.start(end === 'approve' ? input : { card: input.card }).untilWaiting();
    await run[end]({ comment: end });
    await run.untilFinished();
  }

  const greet = { id: 'greet', type: 'subgraph', workflow: 'greeting', inputMapping: { name: 'bundle' } };
  const second = flowOf('orders', [ask, { ...greet, outputMapping: { log: '$.output.text' } }], fields);
  await orders.publish(second, { notes: 'Asks a model', version: '2.0.0' });
  await orders.start().untilFinished();
  await orders.publish({ ...second, description: 'On trial' }, { canaryPercent: 10 });
  const mocks = { ask: { returns: { text: 'Mocked' } } };
  await casesOf(weft, orders).save({ name: 'Greets', mocks, expect: { output: { log: ['Mocked', 'Hello, bundle'] } } });
  await (await createSchedule(weft, orders, { name: 'Hourly', timeZone: 'Asia/Shanghai' })).pause();

  const count = { type: 'integer', default: 0, reducer: 'sum', scope: 'conversation' };
  const turn = [
    { id: 'note', type: 'assign', set: { count: 1 } },
    answer({ memory: { turns: 5 } }),
    reply('({{count}})'),
  ];
  const assistant = await weft.publish(chain(turn, { id: 'assistant', stateSchema: { count } }));
  const chat = chatWith(weft, assistant);
  await chat.say('One');

  return {
    orders,
    file: { id: scan.id, text },
    chat: { workflowId: assistant.id, conversationId: chat.id, message: 'Two', reply: 'One + Two\n\n(2)' },
  };
}

/**
 * Leaves runs that are not finished, and says how each has to end: its `output` when every approval that is left gets
 * the comment "later", and what it has still to pay, once each. What it paid before is in the output alone.
 */
export async function leaveRuns({ weft, server, services, everyNode }) {
  const left = [];
  const leave = (where, { id }, log, pays, rest = {}) => left.push({ where, id, output: { log }, pays, ...rest });
  const waitingOn = async (ir, input = {}) => (await weft.publish(ir)).start(input).untilWaiting();
  async function approveOne(run) {
    const [{ id }] = await run.approvals();
    const { lastEvent } = await run.read('lastEvent');
    await weft.mutate('approvalDecide', { approvalId: id, approved: true, comment: 'earlier' });
    for await (const { type } of run.follow({ after: lastEvent })) if (type === 'RUN_WAITING') return;
  }

  const pass = [
    { id: 'pass', type: 'start', next: 'hold' },
    pay('hold', 'hold {{item}}', { next: 'check' }),
    review('check', { next: 'ship' }),
    pay('ship', 'ship {{item}}', { next: [] }),
  ];
  const loop = { id: 'each', type: 'loop', over: '$.items', body: { nodes: pass } };
  const inLoop = await waitingOn(flowOf('in_loop', [loop], { items: { type: 'array' } }), { items: ['a', 'b', 'c'] });
  await approveOne(inLoop);
  const passes = ['hold a', 'earlier', 'ship a', 'hold b', 'later', 'ship b', 'hold c', 'later', 'ship c'];
  leave('inside a loop', inLoop, passes, ['ship b', 'hold c', 'ship c']);

  const branches = [
    { id: 'split', type: 'condition', branches: [{ when: 'true', next: ['legal', 'deposit'] }], defaultNext: 'never' },
    pay('never', 'never', { next: [] }),
    review('legal', { next: 'balance' }),
    pay('deposit', 'deposit', { next: 'finance' }),
    review('finance', { next: 'balance' }),
    pay('balance', 'balance', { join: 'all' }),
  ];
  const inBranch = await waitingOn(flowOf('in_branch', branches));
  await approveOne(inBranch);
  leave('inside a branch', inBranch, ['earlier', 'deposit', 'later', 'balance'], ['balance']);

  await weft.publish(flowOf('child', [pay('child_before'), review('check'), pay('child_after')]));
  const child = { id: 'child', type: 'subgraph', workflow: 'child', outputMapping: { log: '$.output.log' } };
  const parent = await weft.publish(flowOf('in_child', [child, pay('parent_after')]));
  const inChild = await parent.start({}, { waitMs: 60_000 });
  await parent.publish(flowOf('in_child', [pay('newer_version')]));
  leave(
    'inside a child',
    inChild,
    ['child_before', 'later', 'child_after', 'parent_after'],
    ['child_after', 'parent_after'],
  );

  const again = { id: 'enough', type: 'condition', branches: [{ when: 'len($.log) > 2', next: 'done' }] };
  const inCycle = await waitingOn(
    flowOf('in_cycle', [pay('round'), review('check'), { ...again, defaultNext: 'round' }]),
  );
  await approveOne(inCycle);
  leave('in the second round of a cycle', inCycle, ['round', 'earlier', 'round', 'later'], []);

  const original = await waitingOn(flowOf('in_fork', [pay('once'), review('check'), pay('last')]));
  await original.approve({ comment: 'earlier' });
  await original.untilFinished();
  const forked = await weft.mutate('runFork', { stepId: (await original.step('check')).id }, 'run { id }');
  leave('in a fork', await weft.run(forked.run).untilWaiting(), ['once', 'later', 'last'], ['last']);

  const mocks = { sort: { intent: 'refund' }, query: { rows: [{ total: 45 }] }, legacy: { result: 'mocked' } };
  const input = { name: 'weft' };
  const draft = await (await weft.create(everyNode)).start(input, { draft: true, mocks });
  await draft.untilWaiting();
  const visited = ['Hello, WEFT', 'later', 'Hello, agent', 'weft', 'A reply', 'Refunds take five days.', 200, 45, 4];
  leave('amid every node type', draft, [...visited, 2, 4, 'Hello, child', 'mocked'], ['weft'], { input, mocks });

  const remote = await (await weft.publish({ ...agentFlow(), id: 'for_agent' })).start({ value: 1 });
  await remote.untilEvent('RUN_WAITING');
  const { pathname, search } = new URL(services.calls.find(({ path }) => path === '/helper').body.callbackUrl);
  const callback = { path: pathname + search, body: { output: { found: true } } };
  leave('for a remote agent', remote, [], [], { callback, output: { answer: { found: true } } });

  const pause = { id: 'pause', type: 'wait', durationMs: 10_000 };
  const timed = await (await weft.publish(flowOf('on_timer', [pause, pay('after_timer')]))).start();
  await timed.untilEvent('RUN_WAITING');
  leave('for a timer', timed, ['after_timer'], ['after_timer']);

  await server.restart({ worker: false });
  leave('in the queue', await (await weft.publish(flowOf('queued', [pay('queued')]))).start(), ['queued'], ['queued']);
  return left;
}
