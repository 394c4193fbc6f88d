import { expect, test } from 'vitest';
import { accumulate, daysOf, lastMonths } from '../../src/console/admin/usage/month.js';

test("months are UTC's, and go back over a year's end from a month's last day", () => {
  expect(lastMonths(4, new Date('2028-04-01T01:00:00+02:00'))).toEqual(['2028-03', '2028-02', '2028-01', '2027-12']);
  expect(['2028-02', '2027-02', '2027-12'].map((month) => daysOf(month).at(-1))).toEqual([
    '2028-02-29',
    '2027-02-28',
    '2027-12-31',
  ]);
});

test('the running total goes through quiet days, and stops at today', () => {
  const amounts = new Map([
    ['2027-05-01', 5],
    ['2027-05-03', 2],
  ]);
  const points = accumulate(daysOf('2027-05').slice(0, 5), amounts, '2027-05-04');
  expect(points.map(({ amount, total }) => [amount, total])).toEqual([
    [5, 5],
    [0, 5],
    [2, 7],
    [0, 7],
    [undefined, undefined],
  ]);
});
