import { expect, test } from 'vitest';
import { nearest } from '../../src/base/nearest.js';

test.for([
  ['hgih', 'high'],
  ['ORDERID', 'orderId'],
  ['orderIds', 'orderId'],
  ['风险级', '风险等级'],
  ['x', undefined],
  ['approved', undefined],
])('%s suggests %s', ([word, expected]) => {
  expect(nearest(word, ['a', 'high', 'order', 'orderId', '风险等级'])).toBe(expected);
});
