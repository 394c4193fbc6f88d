import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { test } from '../support/weft.js';

async function start(weft, example, input) {
  const workflow = await weft.publish(JSON.parse(readFileSync(`examples/${example}.json`, 'utf8')));
  expect((await workflow.read()).draft.diagnostics).toEqual([]);
  return workflow.start(input);
}

describe('expense approval', () => {
  const claim = (weft, items) => start(weft, 'expense-approval', { items });
  const hotel = { amount: 300, receipt: 'R-1' };

  test('a small claim is approved at once', async ({ weft }) => {
    const run = await claim(weft, [{ amount: 75 }, { amount: 125, receipt: 'R-1' }]);

    expect(await run.output()).toEqual({ outcome: 'approved', total: 200 });
  });

  test('a claim goes back until every line has its receipt, and shows only the problems that remain', async ({
    weft,
  }) => {
    const items = [{ amount: 80 }, { amount: 5 }, { amount: 90 }];
    const run = await (await claim(weft, items)).untilWaiting();
    expect(await run.approvals()).toMatchObject([
      {
        context: { problems: ['Line 1 needs a receipt', 'Line 3 needs a receipt'] },
        form: { items: { default: items } },
      },
    ]);

    await run.approve({ data: { items: [{ amount: 80, receipt: 'R-2' }, { amount: 90 }] } });
    await run.untilWaiting();
    expect(await run.approvals()).toMatchObject([{ context: { problems: ['Line 2 needs a receipt'] } }]);
    await run.approve({ data: { items: [{ amount: 80, receipt: 'R-2' }] } });

    expect(await run.output()).toEqual({ outcome: 'approved', total: 80 });
  });

  test('a claim that is not corrected is withdrawn', async ({ weft }) => {
    const run = await (await claim(weft, [{ amount: 80 }])).untilWaiting();

    await run.reject();

    expect(await run.output()).toEqual({ outcome: 'withdrawn' });
  });

  test('a large claim needs both approvals', async ({ weft }) => {
    const run = await (await claim(weft, [hotel])).untilWaiting();

    await run.approve({ nodeId: 'finance' });
    await run.untilWaiting();
    expect(await run.approvals()).toMatchObject([{ title: 'Manager: approve 300?' }]);
    await run.approve();

    expect(await run.output()).toEqual({ outcome: 'approved', total: 300 });
  });

  test.for(['COMPLETED', 'TERMINATED'])(
    "one rejection rejects, and leaves the manager's step %s",
    async (status, { weft }) => {
      const run = await (await claim(weft, [hotel])).untilWaiting();

      if (status === 'COMPLETED') await run.approve({ nodeId: 'manager' });
      await run.reject({ nodeId: 'finance' });

      expect(await run.output()).toEqual({ outcome: 'rejected' });
      expect((await run.step('manager')).status).toBe(status);
      expect(await run.approvals()).toEqual([]);
    },
  );
});

describe('rewrite', () => {
  const failed = (objection) => JSON.stringify({ passed: false, objection });

  test('a failed check goes back to the rewrite, which is told why', async ({ weft, model }) => {
    model.script('Jargon', 'First', failed('Lost the date'), 'Second', '{"passed": true}');

    const run = await start(weft, 'rewrite', { text: 'Original' });

    expect(await run.output()).toEqual({ outcome: 'rewritten', text: 'Second' });
    expect(model.requests[3].body.messages[0].content).toContain('Jargon\nLost the date');
  });

  test.for([
    ['approve', { outcome: 'rewritten', text: 'Mine' }],
    ['reject', { outcome: 'abandoned', text: 'Original' }],
  ])('after three failed checks a person may %s', async ([decision, output], { weft, model }) => {
    model.script('Jargon', 'First', failed('a'), 'Second', failed('b'), 'Third', failed('c'));
    const run = await (await start(weft, 'rewrite', { text: 'Original' })).untilWaiting();
    expect(await run.approvals()).toMatchObject([
      { context: { objections: ['a', 'b', 'c'] }, form: { draft: { default: 'Third' } } },
    ]);

    await run[decision]({ data: { draft: 'Mine' } });

    expect(await run.output()).toEqual(output);
    expect(model.requests).toHaveLength(7);
  });
});

describe('plan, execute, reflect', () => {
  const doTask = ({ body }) => `Did ${body.messages[1].content}`;
  const reflect = (done, text) => JSON.stringify({ done, text });
  const found = (...tasks) => tasks.map((task) => ({ task, finding: `Did ${task}` }));

  test('it plans again for what is missing', async ({ weft, model }) => {
    model.script('["a", "b"]', doTask, doTask, reflect(false, 'Prices'), '["c"]', doTask, reflect(true, 'Take b'));

    const run = await start(weft, 'plan-execute-reflect', { goal: 'Choose' });

    expect(await run.output()).toEqual({ answer: 'Take b', findings: found('a', 'b', 'c') });
    expect(model.requests[4].body.messages[1].content).toMatch(/Did b.*\nMissing: Prices/);
  });

  test('it gives what it has found after three rounds', async ({ weft, model }) => {
    model.script(...['a', 'b', 'c'].flatMap((task) => [`["${task}"]`, doTask, reflect(false, 'More')]));

    const run = await start(weft, 'plan-execute-reflect', { goal: 'Choose' });

    expect(await run.output()).toEqual({ answer: null, reason: 'VISIT_LIMIT', findings: found('a', 'b', 'c') });
  });
});
