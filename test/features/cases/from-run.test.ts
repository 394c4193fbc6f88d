import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { createLanguage } from '../../../src/nodes/language.js';
import { runCases } from '../../../src/engine/cases/run-cases.js';
import { readSuites } from '../../../src/cli/test/read-suites.js';
import { exportOf } from '../../support/bundles.js';
import { createScratch } from '../../support/scratch.js';
import { fork } from '../debugging/forking.js';
import { caseFromRun, casesOf } from '../../support/cases.js';
import { answer, chatWith, reply as say } from '../../support/chat.js';
import { approvalFlow, chain, echoFlow } from '../../support/flows.js';
import { hang, reply } from '../../support/tool-server.js';
import { test } from '../../support/weft.js';

const call = (id, rest = {}) => ({ id, type: 'tool', toolName: id, outputMapping: { [id]: '$.result' }, ...rest });
const end = (id, output, rest = {}) => ({ id, type: 'end', output, ...rest });

async function serve(weft, tools, routes) {
  for (const [name, route] of Object.entries(routes)) {
    tools.route(`POST /${name}`, route);
    await weft.registerTool(tools.tool(name, `POST /${name}`, { idempotent: true }));
  }
}

/** The case of a run, once it has passed from where it was saved. */
async function passingCase(weft, workflow, run) {
  const made = await caseFromRun(weft, await run.untilFinished());
  expect(made.result.failures).toEqual([]);
  expect(await casesOf(weft, workflow).run({ names: [made.case.name] })).toMatchObject({ passed: true, results: [{}] });
  return { ...made.case.definition, notes: made.notes };
}

test('a refund that was approved becomes a case that passes with no call, and catches a change', async ({
  weft,
  tools,
  model,
}) => {
  const ir = JSON.parse(readFileSync('examples/order-refund.json', 'utf8'));
  await serve(weft, tools, { orderLookup: { total: 900 }, refundIssue: { id: 'R-1' } });
  model.script('It depends', 'low');
  const workflow = await weft.publish(ir);
  const run = await workflow.start({ orderId: 'A-1' }).untilWaiting();
  await run.approve({ comment: 'Fine' });

  const made = await passingCase(weft, workflow, run);

  expect(made).toMatchObject({
    input: { orderId: 'A-1' },
    notes: [],
    mocks: { pay: { returns: { result: { id: 'R-1' } } } },
  });
  expect(made.expect).toEqual({
    status: 'COMPLETED',
    output: { outcome: 'refunded', refundId: 'R-1' },
    path: ['start', 'load_order', 'rate_risk', 'route', 'review', 'pay', 'refunded'],
  });
  expect([tools.calls.length, model.requests.length]).toEqual([2, 2]);
  ir.nodes[3].branches[0].when = '$.orderDetail.total <= 1000';
  await workflow.save(ir);
  expect((await casesOf(weft, workflow).run()).results[0].failures).toMatchObject([{ code: 'PATH', nodeId: 'route' }]);
});

test('a claim that went round once becomes a case, which passes from the exported bundle too', async ({ weft }) => {
  const workflow = await weft.publish(JSON.parse(readFileSync('examples/expense-approval.json', 'utf8')));
  const run = await workflow.start({ items: [{ amount: 300 }, { amount: 20 }] }).untilWaiting();
  await run.approve({ data: { items: [{ amount: 300, receipt: 'R-1' }] } });
  await run.untilWaiting();
  await run.approve({ nodeId: 'finance' });
  await run.untilWaiting();
  await run.reject({ nodeId: 'manager' });

  expect(await passingCase(weft, workflow, run)).toMatchObject({
    notes: [],
    expect: { output: { outcome: 'rejected' } },
  });

  const folder = createScratch({ 'bundle.yaml': await exportOf(weft, workflow, { syntax: 'YAML' }) });
  const [suite] = await readSuites([`${folder}/bundle.yaml`], undefined, createLanguage({ limits: defaultLimits }));
  expect(await runCases({ ...suite, now: new Date() }, suite.cases)).toMatchObject({ passed: true, results: [{}] });
});

test('a fork is repeated with what it reused and what was edited', async ({ weft, tools }) => {
  await serve(weft, tools, { first: 1, second: 2, third: 3 });
  const done = end('done', { all: ['$.first', '$.second', '$.third'] });
  const workflow = await weft.publish(chain([call('first'), call('second'), call('third'), done]));
  const run = await workflow.start().untilFinished();

  const made = await passingCase(weft, workflow, await fork(weft, run, 'second', { output: { result: 9 } }));

  expect(made.expect.output).toEqual({ all: [1, 9, 3] });
});

test('a fork that edited one pass of a loop is repeated', async ({ weft, tools }) => {
  await serve(weft, tools, { fetch: 1 });
  const body = {
    nodes: [{ id: 'pass', type: 'start', next: 'fetch' }, call('fetch', { next: 'got' }), end('got', { v: '$.fetch' })],
  };
  const each = { id: 'each', type: 'loop', times: 3, body, outputMapping: { all: '$.results' } };
  const workflow = await weft.publish(chain([each, end('done', { all: '$.all[*].v' })]));
  const run = await workflow.start().untilFinished();

  const made = await passingCase(weft, workflow, await fork(weft, run, 'fetch', { nth: 2, output: { result: 9 } }));

  expect(made.expect.output).toEqual({ all: [1, 9, 1] });
});

test('passes, retries that ran out and a child are repeated', async ({ weft, tools }) => {
  await serve(weft, tools, { fetch: ({ body }) => (String(JSON.stringify(body)).includes('1') ? reply(503) : body) });
  await weft.publish(echoFlow());
  const fetch = call('fetch', {
    inputMapping: { n: '$.index' },
    retry: { maxAttempts: 3, backoffMs: 1, on: [503] },
    errorMapping: { fetch: { tries: '$.attempts', message: '$.message' } },
    errorNext: 'got',
    next: 'got',
  });
  const body = { nodes: [{ id: 'pass', type: 'start', next: 'fetch' }, fetch, end('got', { v: '$.fetch' })] };
  const workflow = await weft.publish(
    chain([
      { id: 'each', type: 'loop', times: 40, concurrency: 10, body, outputMapping: { all: '$.results' } },
      {
        id: 'sub',
        type: 'subgraph',
        workflow: 'echo',
        inputMapping: { value: '$.all' },
        outputMapping: { back: '$.output' },
      },
      end('done', { back: '$.back.value' }),
    ]),
  );

  const made = await passingCase(weft, workflow, await workflow.start());

  expect(made.notes).toEqual([]);
  expect(made.expect.output.back.slice(0, 2)).toMatchObject([{ v: { n: 0 } }, { v: { tries: 3 } }]);
  expect(made.mocks.fetch.filter(({ iteration }) => iteration[0] === 1)).toHaveLength(3);
});

test('a failed run, a rejection and a missed deadline each become a case', async ({ weft, tools }) => {
  await serve(weft, tools, { fetch: reply(404) });
  const failing = await weft.publish(chain([call('fetch')]));
  const asking = await weft.publish(approvalFlow());
  const hurried = await weft.publish({ ...approvalFlow({ dueInMs: 1, timeoutNext: 'declined' }), id: 'hurried' });
  const rejected = await asking.start().untilWaiting();
  await rejected.reject({ comment: 'No' });

  expect((await passingCase(weft, failing, await failing.start())).expect.error).toEqual({
    code: 'HTTP_ERROR',
    nodeId: 'fetch',
  });
  expect((await passingCase(weft, asking, rejected)).expect.output).toEqual({ declined: 'No' });
  expect((await passingCase(weft, hurried, await hurried.start())).mocks).toEqual({ review: { late: true } });
});

test('a race comes out as it did', async ({ weft, tools }) => {
  await serve(weft, tools, { never: hang, quick: 1 });
  const workflow = await weft.publish(
    chain([
      { id: 'fork', type: 'assign', set: { x: 1 }, next: ['ask', 'quick', 'never'] },
      { id: 'ask', type: 'human', next: 'done' },
      call('quick', { next: 'note' }),
      { id: 'note', type: 'assign', set: { y: 1 }, next: [] },
      call('never', { next: [], timeoutMs: 600_000 }),
      end('done', {}, { terminate: true }),
    ]),
  );
  const run = await workflow.start();
  await run.untilEvent('STEP_FINISHED', 'note');
  await run.approve();

  const made = await passingCase(weft, workflow, run);

  expect(made.expect.path.slice(-2)).toEqual(['note', 'done']);
  expect(made.mocks).toMatchObject({ ask: { afterMs: expect.any(Number) }, never: { late: true } });
});

test('a turn of a chat keeps its message, memory and fields', async ({ weft, model }) => {
  model.script('Noted.', 'Ada.');
  const stateSchema = { said: { type: 'array', scope: 'conversation', reducer: 'append' } };
  const nodes = [
    say('Heard {{ said | size }}'),
    { id: 'keep', type: 'assign', set: { said: ['$.sys.message'] } },
    answer({ memory: { turns: 3 } }),
  ];
  const workflow = await weft.publish(chain(nodes, { stateSchema }));
  const chat = chatWith(weft, workflow);
  await chat.say('I am Ada');

  const made = await passingCase(weft, workflow, await chat.send('Who am I?'));

  expect(made.chat).toMatchObject({
    message: 'Who am I?',
    turn: 2,
    fields: { said: ['I am Ada'] },
    memory: [{ message: 'I am Ada', reply: 'Heard 0\n\nNoted.' }],
  });
  expect(made.expect.reply).toBe('Heard 1\n\nAda.');
});

test('no sensitive value reaches a case, even one that an end names', async ({ weft, tools }) => {
  await serve(weft, tools, { fetch: { salary: 987_654, echo: 'card 4111-2222-3333', plain: 'yes' } });
  const stateSchema = {
    card: { type: 'string', sensitive: true },
    pin: { type: 'integer', minimum: 1000, sensitive: true },
    salary: { type: 'number', sensitive: true },
  };
  const outputMapping = { salary: '$.result.salary', plain: '$.result.plain' };
  const done = end('done', { card: '$.card', plain: '$.plain' });
  const workflow = await weft.publish(chain([call('fetch', { outputMapping }), done], { stateSchema }));

  const made = await passingCase(weft, workflow, await workflow.start({ card: '4111-2222-3333', pin: 73_519_046 }));

  expect(JSON.stringify(made)).not.toMatch(/4111-|987654|73519046/);
  expect(made).toMatchObject({ input: { card: '[sensitive]', pin: 1000 } });
  expect(made.expect.output).toEqual({ plain: 'yes' });
  expect(made.notes).toEqual([expect.stringContaining('stand-ins'), expect.stringContaining('`output.card`')]);
});

test('where a sensitive value chose the path, the case is saved and says that it needs editing', async ({ weft }) => {
  const route = {
    id: 'route',
    type: 'condition',
    branches: [{ when: '$.salary > 10', next: 'high' }],
    defaultNext: 'low',
  };
  const stateSchema = { salary: { type: 'number', sensitive: true } };
  const workflow = await weft.publish(chain([route, end('high', { s: '$.salary' }), end('low', {})], { stateSchema }));

  const made = await caseFromRun(weft, await workflow.start({ salary: 987_654 }).untilFinished());

  expect(made).toMatchObject({
    result: { passed: false },
    notes: [expect.any(String), expect.stringContaining('Edit')],
  });
  expect(JSON.stringify(made)).not.toContain('987654');
  const cases = casesOf(weft, workflow);
  await cases.save({ ...made.case.definition, input: { salary: 11 } });
  expect(await cases.run()).toMatchObject({ passed: true });
});

test('a run that is unfinished, cancelled, summarised or not for the caller is refused, as is a taken name', async ({
  weft,
  server,
}) => {
  const waiting = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await expect(caseFromRun(weft, waiting)).rejects.toThrow('has not finished');
  await waiting.cancel();
  await expect(caseFromRun(weft, waiting)).rejects.toThrow('was cancelled');

  const run = await (await weft.publish(echoFlow())).start().untilFinished();
  await caseFromRun(weft, run, { name: 'Mine' });
  await expect(caseFromRun(weft, run, { name: 'Mine' })).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
  await weft.mutate('roleCreate', { name: 'editor', permissions: ['workflows.read', 'workflows.edit', 'runs.start'] });
  await expect(caseFromRun(await weft.as('editor'), run)).rejects.toMatchObject({ code: 'NOT_FOUND' });

  await server.inspect((tx) =>
    tx.run.updateMany({ where: { id: run.id }, data: { retention: 'SUMMARY', input: null } }),
  );
  await expect(caseFromRun(weft, run)).rejects.toThrow('past its full retention');
});
