import { expect, test } from 'vitest';
import { nextTick, requireFirstTick } from '../../../src/features/schedules/cron.js';

function ticks(cron: string, timeZone: string, from: string, count: number) {
  let last = new Date(`2027-${from}Z`);
  return Array.from({ length: count }, () => (last = nextTick({ cron, timeZone }, last)).toISOString().slice(5, 16));
}

// In 2027, in UTC. New York: 02:00 becomes 03:00 at 03-14T07:00, and 02:00 becomes 01:00 at 11-07T06:00.
// Lord Howe: 02:00 becomes 01:30 at 04-03T15:00, and 02:00 becomes 02:30 at 10-02T15:30.
// Santiago: midnight becomes 01:00 at 09-05T04:00.
const [NEW_YORK, LORD_HOWE, SANTIAGO] = ['America/New_York', 'Australia/Lord_Howe', 'America/Santiago'];

test.for([
  ['a local time through a change', '0 9 * * *', NEW_YORK, '03-13T00:00', '03-13T14:00 03-14T13:00'],
  ['a skipped time at the jump', '30 2 * * *', NEW_YORK, '03-13T00:00', '03-13T07:30 03-14T07:00 03-15T06:30'],
  ['a skipped time at the jump', '15 2 * * *', LORD_HOWE, '10-01T00:00', '10-01T15:45 10-02T15:30 10-03T15:15'],
  ['a skipped midnight at the jump', '0 0 * * 0', SANTIAGO, '08-30T00:00', '09-05T04:00 09-12T03:00'],
  ['several skipped times once', '0,30 2,3 * * *', NEW_YORK, '03-14T00:00', '03-14T07:00 03-14T07:30 03-15T06:00'],
  ['a repeated time once', '30 1 * * *', NEW_YORK, '11-06T12:00', '11-07T05:30 11-08T06:30'],
  ['a repeated time once', '45 1 * * *', LORD_HOWE, '04-03T00:00', '04-03T14:45 04-04T15:15'],
  ['nothing again when asked within the repeat', '30 1 * * *', NEW_YORK, '11-07T06:05', '11-08T06:30'],
  ['nothing again when asked within the repeat', '45 1 * * *', LORD_HOWE, '04-03T15:05', '04-04T15:15'],
  ['each hour through a skip', '30 * * * *', NEW_YORK, '03-14T06:00', '03-14T06:30 03-14T07:30 03-14T08:30'],
  ['each hour through a repeat', '30 * * * *', NEW_YORK, '11-07T05:00', '11-07T05:30 11-07T06:30 11-07T07:30'],
  ['in a zone of odd minutes', '@daily', 'Asia/Kathmandu', '01-01T00:00', '01-01T18:15'],
  ['on the last day', '0 0 L * *', 'UTC', '02-01T00:00', '02-28T00:00 03-31T00:00'],
  ['on a named day', '0 0 * * THU', 'UTC', '01-01T00:00', '01-07T00:00'],
  ['on either kind of day', '0 0 30 2 MON', 'UTC', '01-01T00:00', '02-01T00:00'],
])('fires %s: %s in %s', ([, cron, timeZone, from, expected]) => {
  const times = expected.split(' ');
  expect(ticks(cron, timeZone, from, times.length)).toEqual(times);
  expect(requireFirstTick({ cron, timeZone }, new Date(`2027-${from}Z`))).toEqual(new Date(`2027-${times[0]}Z`));
});

test.for([
  [NEW_YORK, '03-14T04:00'],
  [NEW_YORK, '11-07T03:00'],
  [LORD_HOWE, '04-03T12:00'],
  [LORD_HOWE, '10-02T12:00'],
])('in %s from %s, a quarter of an hour stays one, and no tick depends on when it is asked for', ([timeZone, from]) => {
  const start = Date.parse(`2027-${from}Z`);
  const quarters = Array.from({ length: 24 }, (_, index) => start + index * 900_000);
  const after = (cron, time) => nextTick({ cron, timeZone }, new Date(time)).getTime();
  expect(quarters.map((time) => after('*/15 * * * *', time) - time)).toEqual(quarters.map(() => 900_000));

  const cron = '10,40 1-3 * * *';
  const chain = [after(cron, start)];
  while (chain.length < 10) chain.push(after(cron, chain.at(-1)));
  const asked = quarters.map((time) => time + 1);
  expect(asked.map((time) => after(cron, time))).toEqual(asked.map((time) => chain.find((tick) => tick > time)));
});

test.for([
  ['0 0 30 2 *', /never fires/],
  ['0 0 31 4,6 *', /never fires/],
  ['', /1 to 255/],
  ['0 9 * *', /five fields/],
  ['0 0 9 * * * 2030', /five fields/],
  ['61 * * * *', /cannot be read.*61/],
  ['*/0 * * * *', /cannot be read/],
  ['H * * * *', /`H`/],
  ['@reboot', /known name/],
])('refuses %j', ([cron, message]) => {
  expect(() => requireFirstTick({ cron, timeZone: 'UTC' }, new Date())).toThrow(message);
});

test('a rare expression is not one that never fires', () => {
  const tick = requireFirstTick({ cron: '0 0 29 2 *', timeZone: 'UTC' }, new Date('2096-03-01Z'));
  expect(tick).toEqual(new Date('2104-02-29Z'));
});
