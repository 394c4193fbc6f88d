import PQueue from 'p-queue';
import { ensure } from '../../../base/ensure.js';

/** Lets only so much work under one key be under way, so that a wide loop cannot use up a database's connections. */
export function createTurns(concurrency: number) {
  const queues = new Map<string, PQueue>();
  return <Result>(key: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> => {
    signal.throwIfAborted();
    const queue = ensure(queues, key, () => new PQueue({ concurrency }).once('idle', () => queues.delete(key)));
    return queue.add(work, { signal });
  };
}
