import { expect, test } from 'vitest';
import { parseQuery } from '../../../src/nodes/sql/parse-query.js';

test('each name gets one number', () => {
  expect(parseQuery('SELECT :a::int, :订单 WHERE x=:a; -- done')).toEqual({
    text: 'SELECT $1::int, $2 WHERE x=$1; -- done',
    names: ['a', '订单'],
  });
});

test.for([
  `':no; it''s :no'`,
  String.raw`E'\' :no '' \' :no'`,
  String.raw`'\'`,
  String.raw`date'\'`,
  '":no "" :no"',
  '$$ :no $$',
  '$tag$ $$ :no; $tag$',
  'price$a$',
  "1 -- :no's\n",
  '/* /* :no */ :no; */',
  'x::no',
  'list[1:no]',
  'f(a := 1)',
])('%s holds no parameter and hides none', (piece) => {
  expect(parseQuery(`SELECT ${piece}, :yes`)).toEqual({ text: `SELECT ${piece}, $1`, names: ['yes'] });
});

test.for([
  ['SELECT 1; SELECT 2', 'more than one'],
  [' -- nothing', 'no statement'],
  ["SELECT 'a", 'does not close'],
  ['SELECT /* /* */', 'does not close'],
  ['SELECT $1', 'needs a name'],
  ['SELECT 1\0', 'NUL'],
  ['/* first */ commit', 'cannot run'],
  ['COPY t FROM STDIN', 'cannot run'],
])('%j is refused', ([query, problem]) => {
  expect(parseQuery(query).problem).toContain(problem);
});
