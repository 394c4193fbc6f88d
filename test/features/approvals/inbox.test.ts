import { expect } from 'vitest';
import { parse } from 'yaml';
import { chain } from '../../support/flows.js';
import { fencesIn, readPage } from '../../support/manual.js';
import { test } from '../../support/weft.js';
import { HOUR, approvers, ask, listed } from './asking.js';

test('the example of the manual runs', async ({ weft }) => {
  const [ir, inbox] = fencesIn(readPage('docs/approvals.md')).map(({ text }) => text);
  const [manager, claimant] = [await weft.member('approver'), await weft.member('runner', { name: 'Claimant' })];
  const workflow = claimant.workflow(await weft.publish(parse(ir)));
  const run = await workflow.start({ manager: manager.email }).untilWaiting();
  await weft.run(run).approve({ comment: 'Fine' });

  const [approval] = (await manager.query(inbox)).approvals.nodes;
  await manager.mutate('approvalDecide', { approvalId: approval.id, approved: true });

  expect(approval).toMatchObject({
    workflowName: 'Claim',
    startedBy: { name: 'Claimant' },
    quorum: 2,
    decisions: [{ comment: 'Fine' }],
  });
  expect(await run.output()).toEqual({ paid: true });
});

test('views and filters find approvals, open and closed', async ({ weft }) => {
  const [me, other] = await approvers(weft, 2);
  const [starter, workspaceId] = [await weft.as('runner'), await weft.createWorkspace()];
  const due = await ask(weft, { dueInMs: HOUR }, { starter });
  const elsewhere = await ask(weft, {}, { where: { workspaceId } });
  const [rejected, cancelled] = [await ask(weft), await ask(weft)];
  const theirs = await ask(weft, { assignees: { users: other.keyId } });
  await rejected.reject(me);
  await cancelled.run.cancel();
  const all = (filter: string) => listed(weft, `view: ALL, filter: { ${filter} }`);

  expect(await listed(me)).toEqual([elsewhere.id, due.id]);
  expect(await listed(me, 'first: 1')).toEqual([elsewhere.id]);
  expect(await listed(me, `after: "${elsewhere.id}"`)).toEqual([due.id]);
  expect(await listed(me, 'view: MINE')).toEqual([cancelled.id, rejected.id, elsewhere.id, due.id]);
  await expect(listed(me, 'view: ALL')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await all('status: OPEN')).toEqual([theirs.id, elsewhere.id, due.id]);
  expect(await all('status: [REJECTED, CANCELLED]')).toEqual([cancelled.id, rejected.id]);
  expect(await all('status: []')).toEqual([]);
  expect(await all(`workspaceId: "${workspaceId}"`)).toEqual([elsewhere.id]);
  expect(await all(`workflowId: "${theirs.workflow.id}"`)).toEqual([theirs.id]);
  expect(await all(`runId: "${due.run.id}"`)).toEqual([due.id]);
  expect(await all(`startedBy: "${starter.keyId}"`)).toEqual([due.id]);
  expect(await all(`decidedBy: "${me.keyId}"`)).toEqual([rejected.id]);
  expect(await all('dueBefore: "2100-01-01T00:00:00Z"')).toEqual([due.id]);
  expect(await all('runId: "\\u0000"')).toEqual([]);
});

test('a longer page takes no more queries', async ({ launch }) => {
  const { server, weft } = await launch();
  const [decider] = await approvers(weft, 1);
  for (let count = 0; count < 4; count++) await (await ask(weft, { quorum: 2 })).approve(decider);
  const selection = 'title canDecide startedBy { name } assignees { unknownUsers } decisions { decidedBy { name } }';
  const queriesFor = (first: number) =>
    server.countQueries(() => weft.query(`{ approvals(first: ${first}) { nodes { ${selection} } } }`));

  await queriesFor(4);
  expect(await queriesFor(4)).toBeLessThanOrEqual((await queriesFor(1)) + 2);
});

async function follow(server, weft, callers, args = '') {
  const text = `subscription { approvalChanges${args} { type approvalId approval { status canDecide } } }`;
  const before = server.listenersOf(`approvals:${weft.tenantId}`);
  const subscriptions = callers.map((caller) => caller.subscribe(text));
  await server.untilListeners(`approvals:${weft.tenantId}`, before + callers.length);
  return subscriptions;
}

const next = async (subscription) => (await subscription.next()).value;

test('the subscription tells each caller of their own approvals alone', async ({ server, weft }) => {
  const [first, second, third] = await approvers(weft, 3);
  const [ofFirst, ofSecond, ofThird] = await follow(server, weft, [first, second, third]);
  const [ofAll] = await follow(server, weft, [weft], '(all: true)');

  const approval = await ask(weft, { assignees: { users: [first.keyId, second.keyId] }, quorum: 2 });
  const change = (type, status, canDecide) => ({
    type,
    approvalId: approval.id,
    approval: status && { status, canDecide },
  });
  expect(await next(ofFirst)).toEqual(change('OPENED', 'OPEN', true));
  expect(await next(ofSecond)).toEqual(change('OPENED', 'OPEN', true));

  await approval.approve(first);
  expect(await next(ofFirst)).toEqual(change('DECIDED', 'OPEN', false));
  expect(await next(ofSecond)).toEqual(change('DECIDED', 'OPEN', true));
  // Once the third has heard of a later approval, it has passed over the changes so far.
  const later = await ask(weft, { assignees: { users: third.keyId } });
  expect(await next(ofThird)).toMatchObject({ type: 'OPENED', approvalId: later.id });

  await approval.handOver(second, third.keyId);
  expect(await next(ofSecond)).toEqual(change('REASSIGNED', null, false));
  expect(await next(ofThird)).toEqual(change('REASSIGNED', 'OPEN', true));

  await approval.approve(third);
  expect(await next(ofThird)).toEqual(change('CLOSED', 'APPROVED', false));
  expect((await ofAll.take(5)).map(({ type }) => type)).toEqual([
    'OPENED',
    'DECIDED',
    'OPENED',
    'REASSIGNED',
    'CLOSED',
  ]);
});

test('an approval closes, and says so, however its step or run ends', async ({ server, weft }) => {
  const [changes] = await follow(server, weft, [weft]);
  const closing = async () =>
    (await changes.take(2)).map(({ type, approval }) => (type === 'CLOSED' ? approval.status : type));
  const beside = (ending) =>
    chain([
      { id: 'fork', type: 'assign', set: { a: 1 }, next: ['review', 'pause'] },
      { id: 'review', type: 'human', next: [] },
      { id: 'pause', type: 'wait', durationMs: 200 },
      { id: 'done', type: 'end', ...ending },
    ]);

  await (await ask(weft)).run.cancel();
  expect(await closing()).toEqual(['OPENED', 'CANCELLED']);

  const workflow = await weft.publish(chain([{ id: 'review', type: 'human', dueInMs: 200 }]));
  await workflow.start();
  expect(await closing()).toEqual(['OPENED', 'OVERDUE']);

  for (const ending of [{ terminate: true }, { failWith: 'No' }]) {
    await workflow.publish(beside(ending));
    await workflow.start();
    expect(await closing()).toEqual(['OPENED', 'CANCELLED']);
  }
  expect(await listed(weft)).toEqual([]);
});
