import { describe, expect } from 'vitest';
import { approvalFlow, chain } from '../../support/flows.js';
import { test } from '../../support/weft.js';
import { HOUR, approvers, ask, listed } from './asking.js';

const stateSchema = { value: { type: 'any' } };

describe('assignees', () => {
  test('a role counts where it is held for the tenant or for the workspace', async ({ weft }) => {
    const here = await weft.as('approver', { workspaceId: weft.workspaceId });
    const elsewhere = await weft.as('approver', { workspaceId: await weft.createWorkspace() });
    const [everywhere, otherRole] = [await weft.member('approver'), await weft.as('configurator')];
    const approval = await ask(weft, { assignees: { roles: 'approver' }, quorum: 2 });

    const inboxes = await Promise.all([here, everywhere, elsewhere, otherRole, weft].map((caller) => listed(caller)));
    expect(inboxes).toEqual([[approval.id], [approval.id], [], [], []]);
    expect(await approval.approve(elsewhere)).toBe('NOT_FOUND');
    expect(await approval.approve(otherRole)).toBe('NOT_ASSIGNEE');
    expect(await approval.approve(weft)).toBe('NOT_ASSIGNEE');
    expect([await approval.approve(here), await approval.approve(everywhere)]).toEqual(['OPEN', 'APPROVED']);
  });

  test('users are worked out from the state, and one named twice is one', async ({ weft }) => {
    const manager = await weft.member('approver', { name: 'Manager' });
    const [key, other] = await approvers(weft, 2);
    const value = [manager.email.toUpperCase(), manager.memberId, null];
    const approval = await ask(
      weft,
      { assignees: { users: ['$.value', key.keyId] } },
      { stateSchema, input: { value } },
    );

    expect((await approval.read('assignees { anyone roles unknownUsers users { id kind name } }')).assignees).toEqual({
      anyone: false,
      roles: [],
      unknownUsers: [],
      users: [
        { id: manager.memberId, kind: 'MEMBER', name: 'Manager' },
        { id: key.keyId, kind: 'API_KEY', name: 'approver' },
      ],
    });
    expect([await approval.read('id', other), await approval.approve(other)]).toEqual([null, 'NOT_FOUND']);
    expect(await approval.approve(manager)).toBe('APPROVED');
  });

  test('an email that is nobody’s asks nobody, until a member joins with it', async ({ weft }) => {
    const email = 'new@example.com';
    const approval = await ask(weft, { assignees: { users: email } });

    expect(await approval.read('assignees { unknownUsers }')).toEqual({ assignees: { unknownUsers: [email] } });
    expect(await approval.approve(weft)).toBe('NOT_ASSIGNEE');
    expect(await approval.approve(await weft.member('approver', { email }))).toBe('APPROVED');
  });

  test('values that name too few, or are not names, fail the step', async ({ weft }) => {
    const flow = approvalFlow({ assignees: { users: '$.value' }, quorum: 2 });
    const workflow = await weft.publish({ ...flow, stateSchema });
    const codesOf = (values) =>
      Promise.all(values.map(async (value) => (await workflow.start({ value }).error()).code));
    const crowd = Array.from({ length: 1001 }, (_, index) => `${index}@example.com`);

    expect(new Set(await codesOf([null, [], ' ', ['a@b.c', 'A@b.c']]))).toEqual(new Set(['QUORUM_UNREACHABLE']));
    expect(await codesOf([[1, 2], ['a', 'b\0'], crowd])).toEqual(['TYPE_MISMATCH', 'TYPE_MISMATCH', 'LIMIT_EXCEEDED']);
  });

  test('only they get its sensitive values and its files', async ({ weft }) => {
    const [assignee, other] = await approvers(weft, 2);
    const file = await weft.upload('a.txt', 'a');
    const approval = await ask(
      weft,
      { assignees: { users: [assignee.keyId, '$.pin'] }, inputMapping: { pin: '$.pin', file: '$.file' } },
      { stateSchema: { pin: { type: 'string', sensitive: true }, file: { type: 'file' } }, input: { pin: 'Q', file } },
    );
    const seenBy = (caller) => approval.read('context assignees { unknownUsers }', caller);
    const download = async (caller) => (await caller.send(`/files/${file.id}`)).status;

    expect(await seenBy(assignee)).toMatchObject({ context: { pin: 'Q' }, assignees: { unknownUsers: ['q'] } });
    expect(await seenBy(weft)).toMatchObject({
      context: { pin: '[sensitive]' },
      assignees: { unknownUsers: ['[sensitive]'] },
    });
    expect([await download(assignee), await download(other), await seenBy(other)]).toEqual([200, 404, null]);

    await approval.reassign({ users: [other.keyId] });
    expect([await download(assignee), await download(other), await seenBy(assignee)]).toEqual([404, 200, null]);
  });

  test('an excluded starter cannot decide, even in a child run', async ({ weft }) => {
    await weft.publish(approvalFlow({ excludeStarter: true }));
    const parent = await weft.publish(chain([{ id: 'call', type: 'subgraph', workflow: 'approval' }]));
    const starter = await weft.member('configurator');
    const run = await starter.workflow(parent).start({}, { waitMs: 20_000 });

    expect(await listed(starter)).toEqual([]);
    expect(await listed(weft, `filter: { runId: "${run.id}" }`)).toHaveLength(1);
    await expect(run.approve()).rejects.toMatchObject({ code: 'STARTER_EXCLUDED' });
    await weft.run(run).approve();
    expect(await run.error()).toBeNull();
  });
});

describe('a quorum', () => {
  const whole = { outputMapping: { comment: '$' } };

  test('counts each decider once, and keeps every decision with its author', async ({ weft }) => {
    const [first, second] = await approvers(weft, 2);
    const form = { code: { type: 'string', sensitive: true } };
    const approval = await ask(weft, { quorum: 2, form });

    expect(await approval.approve(first, { comment: 'one', data: { code: 'X' } })).toBe('OPEN');
    expect([await approval.approve(first), await approval.reject(first)]).toEqual([
      'ALREADY_DECIDED',
      'ALREADY_DECIDED',
    ]);
    expect([await listed(first), await listed(second)]).toEqual([[], [approval.id]]);
    expect(await approval.run.status()).toBe('WAITING');
    expect(await approval.approve(second, { comment: 'two', data: { code: 'Y' } })).toBe('APPROVED');

    expect(await approval.run.output()).toEqual({ answer: 'yes' });
    expect((await approval.read('decisions { decidedBy { id } approved comment data }', second)).decisions).toEqual([
      { decidedBy: { id: first.keyId }, approved: true, comment: 'one', data: { code: '[sensitive]' } },
      { decidedBy: { id: second.keyId }, approved: true, comment: 'two', data: { code: 'Y' } },
    ]);
  });

  test('is ended by one rejection', async ({ weft }) => {
    const [first, second, third] = await approvers(weft, 3);
    const approval = await ask(weft, { quorum: 3, ...whole });

    await approval.approve(first);
    expect(await approval.reject(second, { comment: 'no' })).toBe('REJECTED');

    expect(await approval.approve(third)).toBe('APPROVAL_CLOSED');
    expect((await approval.run.output()).declined).toMatchObject({
      approved: false,
      comment: 'no',
      decisions: [
        { by: first.keyId, approved: true },
        { by: second.keyId, approved: false },
      ],
    });
  });

  test('takes exactly as many of the decisions that come at once as it needs', async ({ weft }) => {
    const deciders = await approvers(weft, 5);
    const approval = await ask(weft, { quorum: 3 });

    const outcomes = await Promise.all([...deciders, ...deciders].map((decider) => approval.approve(decider)));

    const count = (pattern) => outcomes.filter((outcome) => pattern.test(outcome)).length;
    expect([/^OPEN$/, /^APPROVED$/, /^(APPROVAL_CLOSED|ALREADY_DECIDED)$/].map(count)).toEqual([2, 1, 7]);
    await approval.run.output();
    expect(new Set((await approval.run.step('review')).output.decisions.map(({ by }) => by)).size).toBe(3);
  });
});

describe('a deadline', () => {
  test('takes `timeoutNext`, or fails the step', async ({ weft }) => {
    const workflow = await weft.publish({ ...approvalFlow({ dueInMs: '$.value' }), stateSchema });
    expect(await workflow.start({ value: 20 }).error()).toMatchObject({ code: 'OVERDUE', nodeId: 'review' });
    expect(await workflow.start({ value: 'soon' }).error()).toMatchObject({ code: 'TYPE_MISMATCH' });

    await workflow.publish(approvalFlow({ dueInMs: 20, timeoutNext: 'declined' }));
    expect(await workflow.start().output()).toEqual({ declined: null });
    expect(await listed(weft, 'view: ALL, filter: { status: OVERDUE }')).toHaveLength(2);
  });

  test('is not met by a part of the quorum, and retention leaves who decided what', async ({ launch }) => {
    const { server, weft } = await launch();
    const [first, second] = await approvers(weft, 2);
    const assignees = { roles: 'approver', users: 'gone@example.com' };
    const approval = await ask(weft, { assignees, quorum: 2, dueInMs: HOUR });
    await approval.approve(first, { comment: 'fine' });

    server.advanceClock(HOUR);
    expect(await approval.approve(second)).toBe('APPROVAL_CLOSED');
    expect(await listed(weft, 'view: ALL, filter: { status: OVERDUE }')).toEqual([approval.id]);
    await server.runChore('sweep');
    expect(await approval.run.error()).toMatchObject({ code: 'OVERDUE' });

    server.advanceClock(8 * 24 * HOUR);
    await server.runChore('retention');
    const { dueAt } = await approval.read('dueAt');
    const selection = 'status closedAt title context assignees { roles } decisions { decidedBy { id } comment data }';
    expect(await approval.read(selection)).toEqual({
      status: 'OVERDUE',
      closedAt: dueAt,
      title: 'review',
      context: null,
      assignees: { roles: ['approver'] },
      decisions: [{ decidedBy: { id: first.keyId }, comment: null, data: null }],
    });
    expect(await server.inspect((tx) => tx.approval.findMany({ include: { decisions: true } }))).toMatchObject([
      { assignees: ['role:approver'], decisions: [{ content: null }] },
    ]);
  });
});

describe('reassigning', () => {
  test('keeps the quorum, the starter’s exclusion and earlier decisions', async ({ weft, stranger }) => {
    const [first, second, third] = await approvers(weft, 3);
    const [starter, viewer, outsider] = [
      await weft.as('configurator'),
      await weft.as('viewer'),
      await stranger.as('admin'),
    ];
    const review = { assignees: { users: [first.keyId, second.keyId] }, quorum: 2, excludeStarter: true };
    const approval = await ask(weft, review, { starter });
    const to = (...users) => approval.reassign({ users: users.map(({ keyId }) => keyId) });

    expect([await to(), await to(third, third)]).toEqual(['QUORUM_UNREACHABLE', 'QUORUM_UNREACHABLE']);
    await approval.approve(first);
    expect([await to(first), await to(starter)]).toEqual(['QUORUM_UNREACHABLE', 'STARTER_EXCLUDED']);
    expect([await to(viewer), await to(outsider)]).toEqual(['INPUT_INVALID', 'INPUT_INVALID']);
    expect(await approval.reassign({ roles: ['nobody'] })).toBe('INPUT_INVALID');

    expect(await approval.reassign({ roles: ['configurator'], users: [first.keyId, third.keyId] })).toBe('OPEN');
    const outcomes = [];
    for (const decider of [starter, first, second, third]) outcomes.push(await approval.approve(decider));
    expect(outcomes).toEqual(['STARTER_EXCLUDED', 'ALREADY_DECIDED', 'NOT_ASSIGNEE', 'APPROVED']);
    expect(await to(second)).toBe('APPROVAL_CLOSED');
  });

  test('an assignee hands over one place, and only one that is unused', async ({ weft }) => {
    const [first, second] = await approvers(weft, 2);
    const [starter, deputy] = [await weft.as('configurator'), await weft.member('configurator')];
    const approval = await ask(
      weft,
      { assignees: { roles: 'approver' }, quorum: 2, excludeStarter: true },
      { starter },
    );
    await approval.approve(first);

    expect(await approval.handOver(first, deputy.email)).toBe('ALREADY_DECIDED');
    expect(await approval.handOver(second, first.keyId)).toBe('ALREADY_DECIDED');
    expect(await approval.handOver(second, starter.keyId)).toBe('STARTER_EXCLUDED');
    expect(await approval.handOver(second, second.keyId)).toBe('INPUT_INVALID');
    expect(await approval.handOver(deputy, second.keyId)).toBe('NOT_ASSIGNEE');

    expect(await approval.handOver(second, deputy.email)).toBe('OPEN');
    expect(await approval.approve(second)).toBe('NOT_ASSIGNEE');
    expect(await approval.handOver(deputy, second.keyId)).toBe('OPEN');
    expect(await approval.read('handedOverBy { id }')).toEqual({ handedOverBy: [{ id: deputy.memberId }] });
    expect([await approval.approve(deputy), await approval.approve(second)]).toEqual(['NOT_ASSIGNEE', 'APPROVED']);
  });

  test('a place cannot go to another assignee whom the quorum needs', async ({ weft }) => {
    const [first, second] = await approvers(weft, 2);
    const approval = await ask(weft, { assignees: { users: [first.keyId, second.keyId] }, quorum: 2 });

    expect(await approval.handOver(first, second.keyId)).toBe('QUORUM_UNREACHABLE');
  });
});
