import { expect, test } from 'vitest';
import { defaultLimits } from '../../../src/base/limits.js';
import { failureOf, nested, resolve } from './evaluating.js';

const state = {
  name: 'Ada',
  limit: 2,
  none: null,
  风险等级: '高',
  'a:b': 1,
  list: [1, 2, 3],
  rates: [0.05, 0.1, 0, -0.5, 10.5, ' 0.1'],
  orders: [
    { id: 'A-1', lines: [{ n: 1 }], tags: ['x'] },
    { id: 'b😀', lines: [{ n: 2 }], note: null },
  ],
};

test.for([
  ['$', state],
  ['$.风险等级', '高'],
  ["$['a:b']", 1],
  ['$.list[-1]', 3],
  ['$.list[9]', null],
  ['$.none.deeper[0]', null],
  ['$.list.length', null],
  ["$.list['0']", null],
  ['$.name[0]', null],
  ['$.constructor', null],
  ['$.__proto__', null],
  ['$.orders[*].constructor', []],
  ['$.missing[*]', []],
  ['$.list[1:]', [2, 3]],
  ['$.list[2,0]', [3, 1]],
  ['$..n', [1, 2]],
  ['$.rates[?@>0.05 && @ < 0.125e1 || @ == 0.0 || @ == -0.5]', [0.1, 0, -0.5]],
  ["$.rates[?@ == ' 0.1']", [' 0.1']],
  ['$.list[?@ >= $.limit]', [2, 3]],
  ['$.list[?@ == 1 || !(@ < 3 && @ > 0)]', [1, 3]],
  ['$.orders[?@.lines[?@.n == $.limit]].id', ['b😀']],
  ['$.orders[?@.note].id', ['b😀']],
  ['$.orders[?@.note == null].id', ['b😀']],
  ['$.orders[?@.lines == $.orders[0].lines].id', ['A-1']],
  ['$.orders[?length(@.id) == 2].id', ['b😀']],
  ['$.orders[?count(@.tags[*]) == 1].id', ['A-1']],
  ['$.orders[?value(@..n) == 2].id', ['b😀']],
  ["$.orders[?match(@.id, '[A-Z].[0-9]')].id", ['A-1']],
  ["$.orders[?match(@.id, 'A')].id", []],
  ["$.orders[?search(@.id, 'A')].id", ['A-1']],
  ["$.orders[?search(@.id, '(')].id", []],
])('%s gives %j', ([path, expected]) => {
  expect(resolve(path, state)).toEqual(expected);
});

test.for(['$5 off', '$name', ' $.name', '$ 5', ''])('%j is text', (text) => {
  expect(resolve(text, state)).toBe(text);
});

test.for([
  '$.',
  '$[',
  '$.list[',
  '$.name is here',
  '$.limit * 2',
  '$[?foo(@)]',
  '$[?1 < @ < 3]',
  '$[?!@.a == 1]',
  '$[‘name’]',
  '$.list[?@.n＞1]',
])('%s is refused', (path) => {
  expect(failureOf(() => resolve(path, state)).code).toBe('PATH_INVALID');
});

test('a field called __proto__ is read like any other', () => {
  expect(resolve('$.__proto__.a', JSON.parse('{"__proto__": {"a": 1}}'))).toBe(1);
});

test('a descendant query reaches the bottom of the deepest value allowed', () => {
  expect(resolve('$..leaf', nested(defaultLimits.jsonDepth - 1, { leaf: 7 }))).toEqual([7]);
});

test('a wildcard takes a list longer than the call stack', () => {
  expect(resolve('$.list[*]', { list: Array(200_000).fill(0) })).toHaveLength(200_000);
});

test('a pattern that would make a backtracking engine hang gives its answer', () => {
  expect(resolve("$.list[?match(@, '(a+)+b')]", { list: ['a'.repeat(5000)] })).toEqual([]);
});

test.for([`$${'..*'.repeat(8)}`, `$${"['a','a','a']".repeat(40)}`, '$..[?@..[?@..[?@..[?@..b]]]]'])(
  'the work that %s asks for is cut off',
  (path) => {
    expect(failureOf(() => resolve(path, nested(60), { valueBytes: 100_000 })).code).toBe('LIMIT_EXCEEDED');
  },
);
