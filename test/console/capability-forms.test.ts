import { expect, test } from 'vitest';
import { toInput } from '../../src/console/capabilities/fields.js';
import { readFilter } from '../../src/console/runs/run-filter.js';
import { describeCron, readTiming, toCron } from '../../src/console/schedules/timing.js';

const fields = [
  { path: 'variant', initial: 'HTTP' },
  { path: 'description', initial: 'Old' },
  { path: 'only', control: 'lines', initial: 'a\nb' },
  { path: 'http.url', writeOnly: true },
  { path: 'http.headers', control: 'pairs', writeOnly: true },
];

test('a registration sends all that is filled in, and an update only what was changed', () => {
  const edits = {
    'http.url': 'u',
    'http.headers': [
      ['__proto__', 'x'],
      ['', ''],
    ],
  };
  expect(JSON.stringify(toInput(fields, edits, false))).toBe(
    '{"description":"Old","only":["a","b"],"http":{"url":"u","headers":{"__proto__":"x"}}}',
  );
  expect(toInput(fields, { only: 'a\n b\n', 'http.url': '', 'http.headers': [] }, true)).toEqual({});
  expect(toInput(fields, { description: '', 'http.headers': null }, true)).toEqual({
    description: null,
    http: { headers: null },
  });
});

test.for([
  ['5 * * * *', 'Every hour at :05'],
  ['0 0 * * *', 'Every day at 00:00'],
  ['30 7 * * 1-5', 'Monday to Friday at 07:30'],
  ['0 18 * * 0', 'Every Sunday at 18:00'],
  ['0 9 L * *', 'The last day of each month at 09:00'],
  ['0 9 1 * 1', '0 9 1 * 1'],
  ['0 * * * 1', '0 * * * 1'],
  ['@daily', '@daily'],
])('%s reads as "%s", and is saved as it was', ([cron, words]) => {
  expect([describeCron(cron), toCron(readTiming(cron))]).toEqual([words, cron]);
});

test('a filter of runs takes from an address only what makes sense', () => {
  const read = (search) => readFilter(new URLSearchParams(search), Date.parse('2030-01-02T00:00:00Z'));
  expect(read('status=FAILED,odd&trigger=odd&version=draft&children=none&time=24h')).toEqual({
    status: ['FAILED'],
    draft: true,
    child: false,
    createdFrom: '2030-01-01T00:00:00.000Z',
  });
  expect(read('version=1.2.0&from=never&before=0002-01-01T00:00')).toEqual({ version: '1.2.0' });
});
