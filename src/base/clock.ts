/** The time that deadlines and records go by. Tests pass their own to cross days at once. */
export interface Clock {
  now(): Date;
}

export const systemClock: Clock = { now: () => new Date() };
