import { expect, test } from 'vitest';
import { checkWorkflow } from '../../../src/ir/check.js';
import { flow, found, language, start } from '../workflows.js';

const fields = {
  n: { type: 'number' },
  m: { type: 'number' },
  i: { type: 'integer' },
  percent: { type: 'number', minimum: 0, maximum: 100 },
  risk: { type: 'string', enum: ['low', 'medium', 'high'] },
  text: { type: 'string' },
  x: { type: 'any' },
};

const choose = (tests, keys = {}) =>
  flow(
    [start('pick'), { id: 'pick', type: 'condition', branches: tests.map((when) => ({ when, next: [] })), ...keys }],
    fields,
  );

test.each([
  [['$.n < 60', '$.n >= 60 && $.n < 80', '$.n >= 80']],
  [['60 > $.n', "$['n'] >= '60'"]],
  [['$.i <= 59', '$.i >= 60']],
  [['$.percent >= 0 && $.percent < 50', '$.percent >= 50 && $.percent <= 100']],
  [["$.risk == 'low'", "$.risk == 'medium' || $.risk == 'high'"]],
  [["contains(['low', 'medium'], $.risk)", "$.risk == 'high'"]],
  [["$.text == 'a'", "$.text != 'a'"]],
  [['$.flag', '!$.flag']],
  [['$.x.ok == true', '$.x.ok == false']],
  [['$.flag && $.n > 1', '!$.flag', '$.n <= 1']],
  [['$.n <= $.m', '$.m < $.n']],
  [['$.x == null', '$.x != null']],
  [['len($.text) == 0', 'len($.text) >= 1']],
  [['isEmpty($.text)', 'len($.text) > 0']],
  [['$.i % 2 == 0', '$.i % 2 == 1']],
  [["$.text < '2030-01-01'", "$.text >= '2030-01-01'"]],
  [['$.flag == true', '$.flag == false', 'true']],
])('%j needs no default', (tests) => {
  expect(found(choose(tests))).toEqual([]);
});

test.each([
  [['$.n < 60', '$.n > 60'], '$.n == 60'],
  [['$.n < 60', '$.n >= 80'], '$.n >= 60 && $.n < 80'],
  [['$.n <= 59', '$.n >= 60'], '$.n > 59 && $.n < 60'],
  [['$.percent > 0'], '$.percent == 0'],
  [['$.x.score >= 0.5'], '$.x.score < 0.5'],
  [["$.risk == 'low'", "$.risk == 'high'"], '$.risk == "medium"'],
  [["$.risk == 'low'"], '($.risk == "medium" || $.risk == "high")'],
  [['$.flag'], '$.flag == false'],
  [['$.flag && $.n > 1', '!$.flag'], '$.flag == true && $.n <= 1'],
  [['$.n < $.m', '$.n > $.m'], '$.m == $.n'],
  [["$.text == 'a'"], '$.text is anything else'],
  [['$.x != null'], '$.x == null'],
  [['isEmpty($.text)'], 'isEmpty($.text) == false'],
])('%j leaves out %s', (tests, gap) => {
  expect(checkWorkflow(choose(tests), language)).toMatchObject([
    { code: 'BRANCHES_INCOMPLETE', path: '/nodes/1/branches', message: `No branch is taken when ${gap}.` },
  ]);
  expect(found(choose(tests, { defaultNext: [] }))).toEqual([]);
});

test.each([
  [['$.n > 60', '$.n > 80'], [1]],
  [['$.n > 80', '$.n > 60'], []],
  [['$.n < 5', '$.n > 3', '$.n == 4'], [2]],
  [['$.n < 5', '$.n >= 5', '$.n == null'], []],
  [['$.n > 5 && $.n < 3'], [0]],
  [['$.i > 1 && $.i < 2', '$.n > 1 && $.n < 2'], [0]],
  [["$.risk != 'low'", "$.risk == 'high' && $.flag"], [1]],
  [["contains($.text, 'a')", "contains($.text, 'b')", "contains($.text, 'a')"], [2]],
  [["$.x == 'none'", '$.x > 1', '$.x < 1'], []],
  [['true', '$.flag'], [1]],
])('of %j, branches %j are never taken', (tests, never) => {
  expect(found(choose(tests, { defaultNext: [] }))).toEqual(
    never.map((index) => `BRANCH_NEVER_TAKEN /nodes/1/branches/${index}/when`),
  );
});

test('tests with more combinations than can be tried get no false alarm', () => {
  const tests = Array.from({ length: 60 }, (_, n) => `$.x.a${n} && $.x.b${n}`);

  expect(found(choose([...tests, '!$.x.a0 || !$.x.b0']))).toEqual([]);
});
