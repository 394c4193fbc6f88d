import { expect } from 'vitest';
import { approvalFlow, chain } from '../support/flows.js';
import { hang } from '../support/tool-server.js';
import { test } from '../support/weft.js';

const call = (id, rest = {}) => ({ id, type: 'tool', toolName: id, ...rest });
const done = { id: 'done', type: 'end' };

test('a cancel aborts the call under way, and no later node starts', async ({ weft, tools }) => {
  tools.route('/slow', hang);
  await weft.registerTool(tools.tool('slow', 'GET /slow'));
  await weft.registerTool(tools.tool('later', 'POST /later'));
  const run = await (await weft.publish(chain([call('slow', { timeoutMs: 600_000 }), call('later'), done]))).start();
  const slow = await tools.untilCall('/slow');

  expect(await run.cancel()).toEqual({ status: 'CANCELLED' });
  await slow.aborted;

  expect((await run.events()).at(-1).type).toBe('RUN_FINISHED');
  expect(await run.steps('nodeId status')).toEqual([
    { nodeId: 'start', status: 'COMPLETED' },
    { nodeId: 'slow', status: 'TERMINATED' },
  ]);
  expect(await run.status()).toBe('CANCELLED');
  expect(tools.callsTo('/later')).toEqual([]);
});

test('a cancel closes the approvals of a waiting run', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();

  await run.cancel();

  expect(await run.approvals()).toEqual([]);
  expect((await run.step('review')).status).toBe('TERMINATED');
});

test('a run keeps one checkpoint while it waits, and none once it has ended', async ({ weft, server }) => {
  const checkpoints = (run) => server.inspect((tx) => tx.checkpoint.count({ where: { threadId: run.id } }));
  const twice = chain([{ id: 'first', type: 'human' }, { id: 'second', type: 'human' }, done]);
  const run = await (await weft.publish(twice)).start().untilWaiting();

  await run.approve();
  await run.untilWaiting();
  expect(await checkpoints(run)).toBe(1);

  await run.approve();
  await run.untilFinished();
  expect(await checkpoints(run)).toBe(0);
});

test('a rejection with no `rejectNext` fails the step', async ({ weft }) => {
  const run = await (await weft.publish(chain([{ id: 'review', type: 'human' }, done]))).start().untilWaiting();

  await run.reject({ comment: 'No' });

  expect(await run.error()).toMatchObject({ code: 'REJECTED', nodeId: 'review' });
  expect((await run.step('review')).output).toMatchObject({ approved: false, comment: 'No' });
});

test('`failWith` fails the run with its own words', async ({ weft }) => {
  const flow = chain([{ ...done, failWith: 'Order {{id}} is closed' }], { stateSchema: { id: { type: 'string' } } });

  const error = await (await weft.publish(flow)).start({ id: 'A1' }).error();

  expect(error).toMatchObject({ code: 'WORKFLOW_FAILED', message: 'Order A1 is closed', nodeId: 'done' });
});

test('a stopping worker finishes a call that may not be repeated, and hands the rest over', async ({
  launch,
  tools,
}) => {
  const { server, weft } = await launch();
  let answerPayment;
  tools.route('/pay', () => new Promise((resolve) => (answerPayment = resolve)));
  tools.route('/look', hang);
  await weft.registerTool(tools.tool('pay', 'POST /pay'));
  await weft.registerTool(tools.tool('look', 'GET /look'));
  const nodes = [
    { id: 'start', type: 'start', next: ['pay', 'look'] },
    call('pay', { timeoutMs: 600_000, outputMapping: { paid: '$.result' }, next: 'done' }),
    call('look', { timeoutMs: 600_000, outputMapping: { seen: '$.result' }, next: 'done' }),
    done,
  ];
  const run = await (await weft.publish({ id: 'both', name: 'Both', nodes })).start();
  const [, look] = await Promise.all([tools.untilCall('/pay'), tools.untilCall('/look')]);

  const restarted = server.restart();
  await look.aborted;
  tools.route('/look', 2);
  answerPayment(1);
  await restarted;

  expect(await run.output()).toEqual({ paid: 1, seen: 2 });
  expect(tools.callsTo('/pay')).toHaveLength(1);
  const keys = tools.callsTo('/look').map(({ headers }) => headers['idempotency-key']);
  expect(keys).toEqual([keys[0], keys[0]]);
});

test('a mock that is not shaped like the result is refused', async ({ weft }) => {
  const workflow = await weft.create(chain([call('lookup'), done]));

  await expect(workflow.start({}, { draft: true, mocks: { lookup: { total: 5 } } })).rejects.toThrow(
    /"lookup".*result/,
  );
});

test('a run is parked even if its deadline is past the year 9999', async ({ weft }) => {
  const flow = chain([{ id: 'pause', type: 'wait', until: '9999-12-31T23:59:59-08:00' }, done]);
  const run = await (await weft.publish(flow)).start();

  await run.untilEvent('RUN_WAITING');

  expect(await run.status()).toBe('WAITING');
});
