/** The time that deadlines and records go by. Tests pass their own to cross days at once. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** In UTC, such as `2026-03-31`. */
export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}
