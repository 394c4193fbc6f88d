import PQueue from 'p-queue';
import { createKeyedQueue } from '../../base/keyed-queue.js';

/**
 * A tenant holds or queues for half of the threads at most, and the rest of its work waits in a line of its own. So one
 * tenant delays no other, and a crowd delays each by a task or two of every member, whatever their backlog.
 */
export function shareThreads(threads: number) {
  const shared = new PQueue({ concurrency: threads });
  const enqueue = createKeyedQueue(Math.ceil(threads / 2));
  return <Result>(tenantId: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> =>
    enqueue(tenantId, signal, () => shared.add(work, { signal }));
}
