import { LRUCache } from 'lru-cache';
import type { Packer } from '../db/blobs.js';
import type { Run, Transaction } from '../db/database.js';
import type { RunJob } from '../queue/queue.js';
import { Holder } from './holding/holder.js';
import { Quarantine } from './holding/setbacks.js';
import type { EngineServices } from './services.js';
import { holderTopic } from './topics.js';

const RUNS_AT_ONCE = 500;
/** How long a worker that is stopping waits for calls that the next worker could repeat. */
const GRACE_MS = 2000;
const LAPSED_HOLDER_MS = 5 * 60_000;

export interface Worker {
  /**
   * Claims a run in the transaction that accepts it, and begins it on commit. That saves it the way through the queue.
   * False, with nothing done, if the run has to go that way.
   */
  claimEagerly(tx: Transaction, run: Run, packer: Packer): Promise<boolean>;
  /** Hands every run over. It waits for the calls that may not be repeated, each up to its own timeout. */
  stop(): Promise<void>;
}

export function startWorker(services: EngineServices): Worker {
  const { db, queue } = services;
  const quarantine = new Quarantine();
  const holders = new Set<Holder>();
  /** By run. A lease also lapses while the database is away, and the run may then come back to this worker. */
  const lapsed = new LRUCache<string, Holder>({
    max: RUNS_AT_ONCE,
    ttl: LAPSED_HOLDER_MS,
    ttlAutopurge: true,
    dispose: (holder) => holders.has(holder) || holder.end(),
  });
  let stopping = false;

  async function handle(
    job: RunJob,
    holder = lapsed.get(job.runId) ?? new Holder(services, quarantine),
  ): Promise<void> {
    holders.add(holder);
    lapsed.delete(job.runId);
    if (stopping) holder.drain();
    // Listening comes before reading, so that nothing falls between the two.
    const stopListening = await db.listen(holderTopic(job.runId), () => holder.lookAgain());
    try {
      await holder.serve(job);
    } finally {
      stopListening();
      holders.delete(holder);
      if (job.signal.aborted) lapsed.set(job.runId, holder);
      else holder.end();
    }
  }

  const consumer = queue.consumeRuns(handle, { capacity: RUNS_AT_ONCE });
  return {
    async claimEagerly(tx, run, packer) {
      const holder = new Holder(services, quarantine);
      const isSent = await consumer.sendToSelf(tx, { tenantId: run.tenantId, runId: run.id }, (job) =>
        handle(job, holder),
      );
      if (isSent) await holder.claimEagerly(tx, run, packer);
      return isSent;
    },
    async stop() {
      stopping = true;
      for (const holder of holders) holder.drain();
      const hurrying = setInterval(() => holders.forEach((holder) => holder.hurry()), GRACE_MS);
      await consumer.stop();
      clearInterval(hurrying);
      lapsed.clear();
    },
  };
}
