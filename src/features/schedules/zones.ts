import { ensure } from '../../base/ensure.js';

/** Longer than any change of a zone's clocks, and shorter than the time between two. */
const NEAR_MS = 6 * 3_600_000;

/** A change of a zone's clocks: when it comes, and how far ahead of UTC they are on either side. All in milliseconds. */
export interface ClockChange {
  at: number;
  before: number;
  after: number;
}

const formats = new Map<string, Intl.DateTimeFormat>();

function formatOf(timeZone: string): Intl.DateTimeFormat {
  const create = () => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  return ensure(formats, timeZone.toLowerCase(), create);
}

export function isTimeZone(name: string): boolean {
  try {
    formatOf(name);
    return true;
  } catch {
    return false;
  }
}

export function offsetAt(timeZone: string, time: number): number {
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(formatOf(timeZone).format(time)) ?? [];
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
}

export function changeNear(timeZone: string, time: number): ClockChange | undefined {
  let [early, late] = [time - NEAR_MS, time + NEAR_MS];
  const [before, after] = [offsetAt(timeZone, early), offsetAt(timeZone, late)];
  if (before === after) return undefined;
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (offsetAt(timeZone, middle) === before) early = middle;
    else late = middle;
  }
  return { at: late, before, after };
}
