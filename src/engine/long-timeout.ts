import { LONGEST_TIMER_MS } from '../base/clock.js';

export function setLongTimeout(callback: () => void, ms: number): NodeJS.Timeout {
  return setTimeout(callback, Math.min(Math.max(ms, 0), LONGEST_TIMER_MS));
}
