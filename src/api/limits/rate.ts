import { LRUCache } from 'lru-cache';
import type { Clock } from '../../base/clock.js';

/** A caller who is forgotten starts with a full bucket, which any caller has after a second's rest. */
const CALLERS = 100_000;

/** A token bucket for each caller, which holds one second's worth. */
export function createRate(perSecond: number, clock: Clock) {
  // With `max`, room for all of them would be allocated at once.
  const buckets = new LRUCache<string, { tokens: number; at: number }>({ maxSize: CALLERS, sizeCalculation: () => 1 });

  function refilled(caller: string) {
    const at = clock.now().getTime();
    const last = buckets.get(caller) ?? { tokens: perSecond, at };
    return { tokens: Math.min(perSecond, last.tokens + (Math.max(0, at - last.at) * perSecond) / 1000), at };
  }

  return {
    isSpent: (caller: string) => refilled(caller).tokens < 1,
    /** Whether there was a token to take. */
    take(caller: string): boolean {
      const { tokens, at } = refilled(caller);
      buckets.set(caller, { tokens: tokens < 1 ? tokens : tokens - 1, at });
      return tokens >= 1;
    },
  };
}
