import { expect, test } from 'vitest';
import { defaultLimits as limits } from '../../../src/base/limits.js';
import { checkPredicate, checkValueType } from '../../../src/ir/values/typing.js';

const risk = { type: 'string', enum: ['low', 'medium', 'high'] };
const root = {
  risk,
  level: { type: 'string', enum: ['1', '2'] },
  amount: { type: 'number' },
  name: { type: 'string' },
  flag: { type: 'boolean' },
  risks: { type: 'array', items: risk },
  order: { type: 'object', properties: { risk, id: { type: 'integer', required: true } } },
  loose: { type: 'any' },
};

test.for([
  "$.risk == 'low' || $.risk == null",
  '$.level == 1 && $.level > 0',
  "$.amount > '5' && $.amount == '5.0'",
  '$.name > 5 && $.name == 5',
  '$.flag',
  '$.loose',
  '$.unknown.deep[0] + 1 > $.constructor',
  '$.order.undeclared == 1',
  "$.name + $.loose == 'x'",
  '$.amount > null',
  "coalesce($.risk, 'none') == 'none'",
  "coalesce($.amount, 'none') == 'none'",
  "contains($.risk, 'ow') && contains($.risks, 'low') && lower($.risk) == 'x'",
  "sum($.risks[*].n, $.name) > 1 && daysBetween($.name, '2030-01-01') > 1",
  '$.flag ? $.loose : false',
  '1 == 2',
  'this cannot be read',
])('%s may work', (source) => {
  expect(checkPredicate(source, root, limits)).toEqual([]);
});

test.for([
  ["$.risk == 'hgih'", "Did you mean 'high'?"],
  ["'Low' != $.order.risk", "Did you mean 'low'?"],
  ["contains(['low', 'hgih'], $.risk)", "Did you mean 'high'?"],
  ["contains($.risks, 'hgih')", "Did you mean 'high'?"],
  ["coalesce($.risks[0], 'low') == 'hgih'", "Did you mean 'high'?"],
  ["$.flag == 'true'", 'never equal'],
  ["$.amount == ''", 'with null'],
  ["$.risks[*] == 'low'", 'contains(list, item)'],
  ['$.amount', 'gives $.amount (a number)'],
  ['$.flag ? true : null', 'gives null'],
  ["$.amount > 'lots'", 'needs a number'],
  ['$.risk >= 2', 'low, medium or high'],
  ['$.risks > $.loose', 'a list'],
  ['$.name && $.flag', 'needs true or false'],
  ["'Total ' + $.amount == $.name", 'string(number)'],
  ['$.risks.length > 0', 'len('],
  ['len($.amount) > 0', 'len needs'],
  ['sum($.risks) > 0', 'sum needs numbers'],
  ["daysBetween('31/01/2030', $.name) > 0", 'needs a date'],
])('%s can never work: %s', ([source, advice]) => {
  const problems = checkPredicate(source, root, limits);
  expect(problems).toMatchObject([{ at: [], code: 'TYPE_MISMATCH' }]);
  expect(`${problems[0].message} ${problems[0].hint}`).toContain(advice);
});

test.for([
  ['85', root.amount, []],
  ['Low', risk, []],
  [null, root.amount, []],
  ['{{ name }}', root.order, []],
  ['$.name', root.amount, []],
  ['$.amount', root.name, []],
  ['$.level', root.amount, []],
  ['$.order', root.loose, []],
  ['one item', { type: 'array', reducer: 'append' }, []],
  ['lots', root.amount, ['']],
  [{ $literal: [1] }, root.name, ['']],
  ['$.risk', root.amount, ['']],
  ['$.order', root.name, ['']],
  ['$.risks[*]', root.flag, ['']],
  [{ $expr: '$.amount > 1' }, root.amount, ['$expr']],
  [{ $expr: "$.flag ? 'hgih' : 'low'" }, risk, ['$expr']],
  [['low', 'hgih', '$.name'], root.risks, ['1']],
  [{ id: '$.flag', risk: 'none' }, root.order, ['id', 'risk']],
  [{ risk: 'low' }, root.order, ['']],
  [{ deep: [{ $expr: '$.flag * 2' }] }, undefined, ['deep/0/$expr']],
])('%j written to %j has mismatches at %j', ([source, target, places]) => {
  expect(checkValueType(source, root, target, limits).map(({ at }) => at.join('/'))).toEqual(places);
});
