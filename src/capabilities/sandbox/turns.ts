import PQueue from 'p-queue';

export type TakeTurn = <Result>(tenantId: string, signal: AbortSignal, work: () => Promise<Result>) => Promise<Result>;

/**
 * Shares the threads. A tenant holds or queues for half of them at most, and the rest of its work waits in a line of
 * its own. So one tenant delays no other, and a crowd delays each by a turn or two of every member, whatever their backlog.
 */
export function createTurns(threads: number): TakeTurn {
  const shared = new PQueue({ concurrency: threads });
  const lines = new Map<string, PQueue>();

  function lineOf(tenantId: string): PQueue {
    const known = lines.get(tenantId);
    if (known) return known;
    const line = new PQueue({ concurrency: Math.ceil(threads / 2) });
    line.once('idle', () => lines.delete(tenantId));
    lines.set(tenantId, line);
    return line;
  }

  return (tenantId, signal, work) => lineOf(tenantId).add(() => shared.add(work, { signal }), { signal });
}
