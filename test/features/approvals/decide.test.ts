import { expect } from 'vitest';
import { approvalFlow, chain } from '../../support/flows.js';
import { test } from '../../support/weft.js';

const HOUR = 3_600_000;
const CLOSED = { code: 'APPROVAL_CLOSED', path: 'approvalId' };

const form = { amount: { type: 'number', required: true, maximum: 100 }, note: { type: 'string', default: 'none' } };
const formFlow = () =>
  chain([
    { id: 'review', type: 'human', title: 'How much?', form, outputMapping: { result: '$' }, rejectNext: 'done' },
    { id: 'done', type: 'end' },
  ]);

test('data that does not fit the form is refused, and the approval stays open', async ({ weft }) => {
  const run = await (await weft.publish(formFlow())).start().untilWaiting();
  const reviewer = await weft.as('configurator');

  for (const data of [undefined, { amount: 'lots' }, { amount: 101 }]) {
    await expect(run.approve({ data })).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'data.amount' });
  }
  await expect(run.approve({ data: { amount: 1, extra: 1 } })).rejects.toThrow('extra');
  await reviewer.run(run).approve({ data: { amount: '12' }, comment: 'a\0b' });

  const decision = { approved: true, comment: 'a\0b', data: { amount: 12, note: 'none' } };
  expect(await run.output()).toEqual({
    result: { ...decision, decisions: [{ ...decision, by: reviewer.keyId, at: expect.any(String) }] },
  });
});

test('a rejection may leave out required fields, but not get them wrong', async ({ weft }) => {
  const run = await (await weft.publish(formFlow())).start().untilWaiting();

  await expect(run.reject({ data: { amount: 'lots' } })).rejects.toMatchObject({ path: 'data.amount' });
  await run.reject();

  expect((await run.output()).result).toMatchObject({ approved: false, comment: null, data: { note: 'none' } });
});

test('of several decisions at the same moment, exactly one counts', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const [{ id: approvalId }] = await run.approvals();
  const decide = (comment) => weft.attempt('approvalDecide', { approvalId, approved: false, comment });
  const comments = ['a', 'b', 'c', 'd'];

  const errors = (await Promise.all(comments.map(decide))).map(({ userErrors }) => userErrors[0]);

  expect(errors.filter(Boolean)).toMatchObject([CLOSED, CLOSED, CLOSED]);
  expect(await run.output()).toEqual({ declined: comments[errors.indexOf(undefined)] });
  expect((await decide('later')).userErrors).toMatchObject([CLOSED]);
});

test('the approval of a cancelled run cannot be decided', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const [{ id: approvalId }] = await run.approvals();
  await run.cancel();

  await expect(weft.mutate('approvalDecide', { approvalId, approved: true })).rejects.toMatchObject(CLOSED);
});

test('an approval closes at its deadline, before any worker notices', async ({ launch }) => {
  const { server, weft } = await launch();
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  // Written to the row alone, the deadline has no job behind it that a worker could act on.
  await server.inspect((tx) =>
    tx.wait.updateMany({ where: { runId: run.id }, data: { dueAt: new Date(Date.now() + HOUR) } }),
  );
  const [{ id: approvalId, dueAt }] = await run.approvals();

  server.advanceClock(HOUR);

  expect(await run.approvals()).toEqual([]);
  await expect(weft.mutate('approvalDecide', { approvalId, approved: true })).rejects.toThrow(`was due at ${dueAt}`);
});

test('a decision too large for its step is refused, and the approval stays open', async ({ launch }) => {
  const { weft } = await launch({ limits: { valueBytes: 1000 } });
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();

  await expect(run.approve({ comment: 'x'.repeat(600) })).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  await run.approve();

  expect(await run.output()).toEqual({ answer: 'yes' });
});
