import jsep from 'jsep';
import { expect, test } from 'vitest';
import { failureOf, resolve } from './evaluating.js';

const state = {
  n: 7,
  yes: true,
  name: 'Ada',
  ten: '10',
  five: '5',
  id: '1234567890123456789',
  风险等级: '高',
  'a]b': 2,
  result: { confidence: '0.95' },
  items: [{ amount: 0.1 }, { amount: '0.2' }, { amount: null }],
  one: { a: 1, b: [2] },
  other: { b: [2], a: 1 },
};
const evaluate = ($expr, limits) => resolve({ $expr }, state, limits);

test.for([
  ['1 + 2 * 3 - 4 / 8', 6.5],
  ['(1 + 2) * -$.n % 4', -1],
  ['$.n-1', 6],
  ['$.n*2', 14],
  ['0.1 + 0.2', 0.3],
  ['100.1 - 100', 0.1],
  ['19.99 * 3', 59.97],
  ['0.3 / 0.1', 3],
  ['0 * -1', 0],
  ['$.ten + 5', 15],
  ['$.ten - $.five', 5],
  ["$.name + ' ' + $.ten", 'Ada 10'],
  ['string($.ten) + $.five + $.five', '1055'],
  ['$.result.confidence >= 0', true],
  ['$.ten == 10', true],
  ["$.ten == '010'", false],
  ["'' == 0", false],
  ['$.five < $.ten', true],
  ["$.id < '1234567890123456790'", true],
  ["'apple' < 'banana'", true],
  ["'2030-01-01T08:00:00+08:00' < '2030-01-01T01:00:00Z'", true],
  ['[$.none < 1, $.none >= 1, null <= null]', [false, false, false]],
  ['$.none == null && $.none != false', true],
  ['$.one == $.other && $.one.b == [2] && $.one != $.result', true],
  ['$.none && 1 / 0 > 1', false],
  ['$.yes || 1 / 0 > 1', true],
  ['!$.none', true],
  ['$.n > 9 ? 1 : $.n > 5 ?.5 : 3', 0.5],
  ["$.风险等级 == '高' && $['风险等级'] != '（低）“x”'", true],
  ["$['a]b'] + 1", 3],
  ['$.items[-1].amount', null],
  ['len($.items[?@.amount == 0.1 && $.yes])', 1],
  [String.raw`'it\'s\n\u4e2d' + "$.n"`, "it's\n中$.n"],
  ["[len('a😀中'), len($.items), len($.one), len($.none)]", [3, 3, 2, 0]],
  ["[contains($.name, 'da'), contains([10], $.ten), contains($.one, 'a')]", [true, true, true]],
  ["[contains($.one, 'constructor'), contains($.none, 'a'), contains($.name, null)]", [false, false, false]],
  ["[startsWith($.name, 'A'), endsWith(120, '20'), endsWith($.none, '')]", [true, true, false]],
  ["[lower($.name), upper($.name), trim(' a\\n'), lower($.none)]", ['ada', 'ADA', 'a', null]],
  ["[isEmpty(''), isEmpty([]), isEmpty($.none), isEmpty(0), isEmpty(false)]", [true, true, true, false, false]],
  ["[number(' ８５ '), number($.none), string($.one.b), string(null)]", [85, null, '[2]', '']],
  ['[round(2.5), round(-2.5), round(1.005, 2), round(1250, -2), round(-0.2)]', [3, -3, 1.01, 1300, 0]],
  ['sum($.items[*].amount)', 0.3],
  ['[sum([]), min([]), min(3, [2, $.ten]), max($.ten, 9, null)]', [0, null, 2, 10]],
  ['coalesce($.none, false, 1 / 0)', false],
  ["[daysBetween('2028-02-28', '2028-03-01T23:00:00Z'), daysBetween('2030-01-03', '2030-01-01')]", [2, -2]],
  ["[addDays('2030-12-31', 1), addDays('2030-01-01 10:00', -1)]", ['2031-01-01', '2029-12-31T10:00:00.000Z']],
])('%s gives %j', ([expression, expected]) => {
  expect(evaluate(expression)).toEqual(expected);
});

test.for([
  ['1 / 0', 'divides by zero'],
  ['1 % 0', 'divides by zero'],
  ['9007199254740991 + 2', 'too large'],
  ['1 / 1e-320', 'too large'],
  ['number($.id)', 'too large'],
  ['$.none + 1', 'got null'],
  ['$.name + 1', 'text that is not a number'],
  ['$.ten + $.five', 'either add or join'],
  ['$.name > 1', 'cannot order text that is not a number against a number'],
  ['$.items < 1', 'cannot order a list'],
  ['$.n && true', 'needs true or false'],
  ['len($.n)', 'len needs'],
  ['lower($.items)', 'lower needs text'],
  ['sum($.items)', 'got an object'],
  ['round(1, 0.5)', 'whole number of places'],
  ["addDays('2030-02-30', 1)", 'not a date'],
  ["addDays('2030-01-01', 1e12)", 'outside the years'],
  ["daysBetween($.none, '2030-01-01')", 'needs a date'],
])('%s fails: %s', ([expression, cause]) => {
  const failure = failureOf(() => evaluate(expression));
  expect(failure).toMatchObject({ code: 'EXPRESSION_FAILED', message: expect.stringContaining(cause) });
  expect(failure.message).not.toMatch(/Ada|1234567/);
});

test.for([
  ['$.n = 1', 'Write == instead'],
  ['$.n === 1', 'Write == instead'],
  ['$.n <> 1', 'Write != instead'],
  ['$.yes AND $.yes', 'Write && instead'],
  ['not($.yes)', 'Write ! instead'],
  ['$.yes == True', 'Write true instead'],
  ['$.n ?? 1', 'coalesce'],
  ['risk == 1', "Write $.risk for a field, or 'risk' for text"],
  ['$risk == 1', 'Write $.risk'],
  ['{{ n }} > 1', 'Write $.field'],
  ['startWith($.name, 1)', 'Did you mean startsWith?'],
  ['constructor(1)', 'not a function'],
  ['$.name.trim()', 'lower($.name)'],
  ['len()', 'too few arguments. Write len(value)'],
  ['round(1, 2, 3)', 'too many'],
  ['1 < $.n < 9', 'chains'],
  ['max(1 2)', 'no operator between 1 and 2'],
  ['1, 2', 'one value'],
  ['[1,,2]', 'comma'],
  ['1;', 'cannot use ;'],
  ['1 << 2', 'cannot use <<'],
  ['[1][0]', 'not a path'],
  ['(1', 'Unclosed ('],
  ["'a", 'never closes'],
  [String.raw`'C:\dir'`, 'unknown escape'],
  ['$.n == 9007199254740993', 'in quotes'],
  [' ', 'empty'],
  ['$.name == “Ada”', '“ (U+201C) in place of "'],
  ["$.name == 'Ada’", "’ (U+2019) in place of '"],
  ['$.风险等级＝＝1', '＝ (U+FF1D) in place of ='],
  ['len（$.name）', '（ (U+FF08) in place of ('],
  ['max(1，2)', '， (U+FF0C) in place of ,'],
  ['$.n ≥ 1', '≥ (U+2265) in place of >='],
  ['$.n > ５', '５ (U+FF15) in place of 5'],
  ['$.n\u3000> 1', 'a plain space'],
])('%s is refused: %s', ([expression, advice]) => {
  const { code, message, options } = failureOf(() => evaluate(expression));
  expect(code).toBe('EXPRESSION_INVALID');
  expect(`${message} ${options.hint}`).toContain(advice);
});

test.for([
  ['brackets', `${'['.repeat(20_000)}${']'.repeat(20_000)}`],
  ['parentheses', `${'('.repeat(20_000)}1${')'.repeat(20_000)}`],
  ['negations', `${'!'.repeat(20_000)}true`],
  ['sums', `${'1+'.repeat(20_000)}1`],
  ['conditionals', `${'true?1:'.repeat(10_000)}1`],
  ['filters', `$${'[?@'.repeat(10_000)}${']'.repeat(10_000)}`],
])('endless %s are refused, even with the length limit raised', ([, expression]) => {
  expect(failureOf(() => evaluate(expression, { expressionLength: 1e6 })).message).toContain('nested');
  expect(failureOf(() => evaluate(expression)).message).toContain('longer than the limit of 4000');
});

test("other users of jsep in the process keep JavaScript's grammar", () => {
  expect(evaluate('$.n + 1')).toBe(8);
  expect(jsep('$.a === 1')).toMatchObject({ operator: '===', left: { type: 'MemberExpression' } });
});
