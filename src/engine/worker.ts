import { LRUCache } from 'lru-cache';
import type { Packer } from '../db/blobs.js';
import type { Run, Transaction } from '../db/database.js';
import type { RunJob } from '../queue/queue.js';
import { Quarantine } from './holding/setbacks.js';
import { Stay } from './holding/stay.js';
import type { EngineServices } from './services.js';
import { holderTopic } from './topics.js';

const RUNS_AT_ONCE = 500;
/** How long a worker that is stopping waits for calls that the next worker could repeat. */
const GRACE_MS = 2000;
const LAPSED_STAY_MS = 5 * 60_000;

export interface Worker {
  /**
   * Claims a run in the transaction that accepts it, and begins it on commit. That saves it the way through the queue.
   * False, with nothing done, if the run has to go that way.
   */
  keep(tx: Transaction, run: Run, packer: Packer): Promise<boolean>;
  /** Hands every run over. It waits for the calls that may not be repeated, each up to its own timeout. */
  stop(): Promise<void>;
}

export function startWorker(services: EngineServices): Worker {
  const { db, queue } = services;
  const quarantine = new Quarantine();
  const stays = new Set<Stay>();
  /** By run. A lease also lapses while the database is away, and the run may then come back to this worker. */
  const lapsed = new LRUCache<string, Stay>({
    max: RUNS_AT_ONCE,
    ttl: LAPSED_STAY_MS,
    ttlAutopurge: true,
    dispose: (stay) => stays.has(stay) || stay.end(),
  });
  let stopping = false;

  async function handle(job: RunJob, stay = lapsed.get(job.runId) ?? new Stay(services, quarantine)): Promise<void> {
    stays.add(stay);
    lapsed.delete(job.runId);
    if (stopping) stay.drain();
    // Listening comes before reading, so that nothing falls between the two.
    const stopListening = await db.listen(holderTopic(job.runId), () => stay.lookAgain());
    try {
      await stay.serve(job);
    } finally {
      stopListening();
      stays.delete(stay);
      if (job.signal.aborted) lapsed.set(job.runId, stay);
      else stay.end();
    }
  }

  const consumer = queue.consumeRuns(handle, { capacity: RUNS_AT_ONCE });
  return {
    async keep(tx, run, packer) {
      const stay = new Stay(services, quarantine);
      const isKept = await consumer.keep(tx, { tenantId: run.tenantId, runId: run.id }, (job) => handle(job, stay));
      if (isKept) await stay.claimNew(tx, run, packer);
      return isKept;
    },
    async stop() {
      stopping = true;
      for (const stay of stays) stay.drain();
      const hurrying = setInterval(() => stays.forEach((stay) => stay.hurry()), GRACE_MS);
      await consumer.stop();
      clearInterval(hurrying);
      lapsed.clear();
    },
  };
}
