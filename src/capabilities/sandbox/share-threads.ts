import PQueue from 'p-queue';
import { createTurns } from '../../base/turns.js';

/**
 * A tenant holds or queues for half of the threads at most, and the rest of its work waits in a line of its own. So one
 * tenant delays no other, and a crowd delays each by a turn or two of every member, whatever their backlog.
 */
export function shareThreads(threads: number) {
  const shared = new PQueue({ concurrency: threads });
  const inTurn = createTurns(Math.ceil(threads / 2));
  return <Result>(tenantId: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> =>
    inTurn(tenantId, signal, () => shared.add(work, { signal }));
}
