import { expect } from 'vitest';
import { approvalFlow, chain } from '../support/flows.js';
import { test } from '../support/weft.js';

const grading = chain(
  [
    { id: 'double', type: 'assign', set: { score: { $expr: '$.score * 2' }, note: 'was {{score}}' } },
    {
      id: 'grade',
      type: 'condition',
      branches: [
        { when: '$.score >= 80', next: 'pass' },
        { when: '$.score >= 60', next: 'close' },
        { when: '$.score >= 0', next: 'fail' },
      ],
      defaultNext: 'fail',
    },
    { id: 'pass', type: 'end', output: { grade: 'pass' } },
    { id: 'close', type: 'end', output: { grade: 'close' } },
    { id: 'fail', type: 'end', output: { grade: 'fail' } },
  ],
  { stateSchema: { score: { type: 'number', required: true } } },
);

test('a step shows the state before it and what it changed', async ({ weft }) => {
  const run = await (await weft.publish(grading)).start({ score: '35' }).untilFinished();

  expect(await run.step('double')).toMatchObject({
    status: 'COMPLETED',
    attempts: 1,
    visit: 1,
    iteration: [],
    stateBefore: { score: 35 },
    stateChanges: [
      { field: 'score', before: 35, after: 70 },
      { field: 'note', before: null, after: 'was 35' },
    ],
  });
  expect((await run.step('grade')).stateBefore).toEqual({ score: 70, note: 'was 35' });
});

test('a condition shows each test that it made, the values it saw and which one won', async ({ weft }) => {
  const run = await (await weft.publish(grading)).start({ score: 35 }).untilFinished();

  expect((await run.step('grade')).branches).toEqual([
    { when: '$.score >= 80', values: { '$.score': 70 }, taken: false, next: ['pass'] },
    { when: '$.score >= 60', values: { '$.score': 70 }, taken: true, next: ['close'] },
  ]);
  expect(Object.fromEntries((await run.steps()).map((step) => [step.nodeId, step.status]))).toMatchObject({
    pass: 'SKIPPED',
    close: 'COMPLETED',
    fail: 'SKIPPED',
  });
});

test('the events of a run that waits tell its whole story, numbered without a gap', async ({ weft }) => {
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  await run.approve();

  const events = await run.events();

  expect(events.map((event) => event.sequence)).toEqual(events.map((_, index) => index + 1));
  expect(events.map(({ type, nodeId }) => (nodeId ? `${type} ${nodeId}` : type))).toEqual([
    'RUN_STARTED',
    'STEP_STARTED start',
    'STEP_FINISHED start',
    'STEP_STARTED review',
    'STEP_WAITING review',
    'RUN_WAITING',
    'RUN_RESUMED',
    'STEP_FINISHED review',
    'STEP_FINISHED declined',
    'STEP_STARTED approved',
    'STEP_FINISHED approved',
    'RUN_FINISHED',
  ]);
});

test('tokens reach a subscriber while the model is still answering', async ({ weft, model }) => {
  let goOn;
  model.script({ text: ['Hel', new Promise((resolve) => (goOn = resolve)), 'lo'] });
  const flow = chain([
    { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hi' },
    { id: 'done', type: 'end' },
  ]);
  const run = await (await weft.publish(flow)).start();

  expect(await run.untilEvent('TOKEN')).toMatchObject({ nodeId: 'ask', attempt: 1, text: 'Hel' });
  goOn();

  const tokens = (await run.events()).filter((event) => event.type === 'TOKEN');
  expect(tokens.map((event) => event.text).join('')).toBe('Hello');
});

test('a reply that does not fit is asked for again, and both attempts are counted', async ({ weft, model }) => {
  model.script('it depends');
  const flow = chain(
    [
      { id: 'rate', type: 'llm', model: 'default', promptTemplate: 'Risk?', outputMapping: { risk: '$.output' } },
      { id: 'done', type: 'end' },
    ],
    { stateSchema: { risk: { type: 'string', enum: ['low', 'medium', 'high'] } } },
  );

  const run = await (await weft.publish(flow)).start().untilFinished();

  expect(await run.error()).toMatchObject({
    code: 'TYPE_MISMATCH',
    nodeId: 'rate',
    message:
      'Step "rate" could not write `risk`: the model answered "it depends", and the field allows low, medium or high.',
    hint: expect.stringContaining('errorNext'),
  });
  const usage = { inputTokens: 20, outputTokens: 10 };
  expect(await run.step('rate')).toMatchObject({ status: 'FAILED', attempts: 2, usage, stateChanges: [] });
  expect((await run.read()).usage).toMatchObject(usage);
});

test('a step that cannot write one of its fields writes none of them', async ({ weft }) => {
  const flow = chain(
    [
      { id: 'set', type: 'assign', set: { first: 1, count: '$.text' }, errorNext: 'done' },
      { id: 'done', type: 'end' },
    ],
    { stateSchema: { text: { type: 'string', required: true }, count: { type: 'integer' } } },
  );

  const run = await (await weft.publish(flow)).start({ text: '85abc' });

  expect(await run.output()).toEqual({ text: '85abc' });
  expect((await run.step('set')).error.message).toMatch(/"set".*`count`.*"85abc".*an integer/);
});

test('node ids and field names may be any text', async ({ weft }) => {
  const flow = chain([
    { id: 'a:b|run', type: 'assign', set: JSON.parse('{"__proto__": 1, "constructor": 2, "风险等级": "高"}') },
    { id: '__start__', type: 'human' },
    { id: 'constructor', type: 'end' },
  ]);
  const run = await (await weft.publish(flow)).start().untilWaiting();

  await run.approve();

  expect(JSON.stringify(await run.output())).toBe('{"__proto__":1,"constructor":2,"风险等级":"高"}');
});

test('values that a serialiser might act on come through a wait unchanged', async ({ weft }) => {
  const value = [
    'a\0b',
    '\ud800',
    { lc: 1, type: 'constructor', id: ['x'] },
    { __overwrite__: 1 },
    '{{secret}}',
    '$.x',
  ];
  const flow = chain(
    [
      { id: 'copy', type: 'assign', set: { copy: '$.value' } },
      { id: 'review', type: 'human' },
      { id: 'done', type: 'end' },
    ],
    { stateSchema: { value: { type: 'any' } } },
  );
  const run = await (await weft.publish(flow)).start({ value }).untilWaiting();

  await run.approve();

  expect(await run.output()).toEqual({ value, copy: value });
});
