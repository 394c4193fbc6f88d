/**
 * cron-parser finds the next reading of a wall clock that matches, and this file says when a zone's clocks show it.
 * The library's own zones answer differently by where the search begins: from within a repeated hour it gives a time
 * again, and it loses a skipped time when asked just after the jump, or when the jump is half an hour.
 */
import { type CronExpression, CronExpressionParser } from 'cron-parser';
import { UserError, messageOf } from '../../base/errors.js';
import { requireName } from '../arguments.js';
import { changeNear, isTimeZone, offsetAt } from './zones.js';

export interface Timing {
  cron: string;
  timeZone: string;
}

const NAMES = ['@hourly', '@daily', '@weekly', '@monthly', '@yearly'];
const NEVER = /Invalid explicit day of month|loop limit exceeded/;

/** The first tick of a timing that a caller gave. */
export function requireFirstTick({ cron, timeZone }: Timing, after: Date): Date {
  if (!isTimeZone(timeZone)) {
    const message = '`timeZone` is not a known zone. Use an IANA name, such as Europe/Paris or UTC.';
    throw new UserError('INPUT_INVALID', message, 'timeZone');
  }
  // The library would fill in missing fields, and pick another value for `H` each time.
  if (!/^(@\w+|\S+( +\S+){4,5})$/.test(requireName(cron, 'cron'))) {
    refuse('needs five fields: minute, hour, day of month, month and day of week');
  }
  if (/(^|[^a-z])H/i.test(cron.replace(/^@.*/, ''))) refuse('cannot use `H`. Choose a value');
  if (cron.startsWith('@') && !NAMES.includes(cron)) refuse(`is not a known name. Use one of ${NAMES.join(', ')}`);
  try {
    return nextTick({ cron, timeZone }, after);
  } catch (error) {
    const reason = messageOf(error);
    return refuse(NEVER.test(reason) ? 'never fires: none of its months has such a day' : `cannot be read: ${reason}`);
  }
}

function refuse(reason: string): never {
  throw new UserError('INPUT_INVALID', `\`cron\` ${reason}.`, 'cron');
}

/**
 * A time that the clocks skip fires as they jump, and one that they repeat fires the first time. An expression for
 * every hour keeps its pace instead: it fires whenever the clocks show a match, and only then.
 */
export function nextTick({ cron, timeZone }: Timing, after: Date): Date {
  const expression = CronExpressionParser.parse(cron, { tz: 'UTC' });
  const now = after.getTime();
  const change = changeNear(timeZone, now);
  const shown = now + offsetAt(timeZone, now);
  const latestShown = change && now >= change.at ? Math.max(shown, change.at + change.before - 1) : shown;
  const first = firstShowing(expression, timeZone, latestShown);
  if (!change || !isForEveryHour(expression)) return new Date(first);

  const again = matchAfter(expression, Math.max(now, change.at - 1) + change.after);
  return new Date(again < change.at + change.before ? Math.min(first, again - change.after) : first);
}

/** When the clocks first reach the next match after this reading. */
function firstShowing(expression: CronExpression, timeZone: string, reading: number): number {
  const match = matchAfter(expression, reading);
  const about = match - offsetAt(timeZone, match);
  const change = changeNear(timeZone, about);
  if (!change) return match - offsetAt(timeZone, about);
  if (match < change.at + change.before) return match - change.before;
  if (match >= change.at + change.after) return match - change.after;
  return isForEveryHour(expression) ? firstShowing(expression, timeZone, change.at + change.after - 1) : change.at;
}

/** A reading of a wall clock is written as the time at which the clocks of UTC show it. */
function matchAfter(expression: CronExpression, reading: number): number {
  expression.reset(new Date(reading));
  return expression.next().getTime();
}

function isForEveryHour({ fields }: CronExpression): boolean {
  return fields.hour.values.length === 24;
}
