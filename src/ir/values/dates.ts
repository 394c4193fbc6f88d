import type { Json } from '../../base/json.js';
import { OperandError } from './operand-error.js';
import { kindOf } from './wording.js';

const DAY_MS = 86_400_000;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:?\d\d)?)?$/;
const NAMES_A_ZONE = /(?<![a-z])(?:Z|UTC?|GMT|[ECMP][SD]T)(?![a-z])|:\d\d(?:\.\d{1,9})? ?(?:[AP]M ?)?[+-]\d/i;

/** An ISO 8601 date or time in milliseconds. Without an offset it is in UTC, wherever the worker runs. */
export function parseDate(text: string): number | undefined {
  const [, day, time = '00:00', offset = 'Z'] = ISO_DATE.exec(text.trim()) ?? [];
  if (day === undefined) return undefined;
  const instant = Date.parse(`${day}T${time}${offset}`);
  // Date.parse would roll 30 February over into March.
  return Number.isNaN(instant) || new Date(day).getUTCDate() !== Number(day.slice(8)) ? undefined : instant;
}

/** Also such as `March 5, 2030` or a mail's date. It needs its whole year, and is in UTC unless it names a zone. */
export function parseWrittenDate(text: string): number | undefined {
  const day = /^\d{4}-\d\d-\d\d/.exec(text.trim())?.[0];
  if (!/\d{4}/.test(text) || (day && parseDate(day) === undefined)) return undefined;
  const instant = parseDate(text) ?? Date.parse(NAMES_A_ZONE.test(text) ? text : `${text} UTC`);
  return Number.isNaN(instant) ? undefined : instant;
}

/** Whole days, negative where `to` is the earlier. */
export function daysBetween(from: Json, to: Json): number {
  return Math.trunc((toInstant(to, 'daysBetween') - toInstant(from, 'daysBetween')) / DAY_MS) || 0;
}

/** A date without a time stays one. */
export function addDays(date: Json, days: number): string {
  const moved = new Date(toInstant(date, 'addDays') + Math.round(days * DAY_MS));
  const year = moved.getUTCFullYear();
  if (!(year >= 0 && year <= 9999)) throw new OperandError('addDays gives a date outside the years 0 to 9999');
  const hasTime = (typeof date === 'string' && date.includes(':')) || !Number.isInteger(days);
  return hasTime ? moved.toISOString() : moved.toISOString().slice(0, 10);
}

function toInstant(value: Json, user: string): number {
  const instant = typeof value === 'string' ? parseDate(value) : undefined;
  if (instant !== undefined) return instant;
  throw new OperandError(
    `${user} needs a date, and got ${typeof value === 'string' ? 'text that is not a date' : kindOf(value)}`,
    'A date is written as 2030-01-31 or 2030-01-31T09:00:00Z.',
  );
}
