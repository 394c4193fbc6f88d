/** Work that used up its time on less than this share of a processor was not running. */
const FROZEN_SHARE = 0.1;

/**
 * Does work that has no effects and throws after `limitMs` on the clock. The clock goes on while the process is frozen,
 * as in a paused container or a machine being moved. That is not the work's fault, so it then gets one more try.
 */
export function despiteFreeze<Result>(limitMs: number, work: () => Result): Result {
  const began = performance.now();
  const usedBefore = process.cpuUsage();
  try {
    return work();
  } catch (error) {
    const { user, system } = process.cpuUsage(usedBefore);
    const wasFrozen = performance.now() - began >= limitMs && (user + system) / 1000 < limitMs * FROZEN_SHARE;
    if (!wasFrozen) throw error;
    return work();
  }
}
