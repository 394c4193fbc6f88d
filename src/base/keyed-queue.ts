import PQueue from 'p-queue';
import { ensure } from './ensure.js';

/** Lets only so much work under one key be under way, so that no key can use up what all of them share. */
export function createKeyedQueue(concurrency: number) {
  const queues = new Map<string, PQueue>();
  return <Result>(key: string, signal: AbortSignal | undefined, work: () => Promise<Result>): Promise<Result> => {
    signal?.throwIfAborted();
    const queue = ensure(queues, key, () => new PQueue({ concurrency }).once('idle', () => queues.delete(key)));
    return queue.add(work, { signal });
  };
}
