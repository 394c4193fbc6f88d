import type { RunJob } from '../queue/queue.js';
import { claimRun } from './holding/claim.js';
import { Hold } from './holding/hold.js';
import { restoreRun } from './holding/restore.js';
import { RunLost } from './journal/journal.js';
import type { EngineServices } from './services.js';
import { holderTopic } from './topics.js';

const RUNS_AT_ONCE = 500;
/** How long a worker that is stopping waits for calls that the next worker could repeat. */
const GRACE_MS = 2000;

export interface Worker {
  /** Hands every run over. It waits for the calls that may not be repeated, each up to its own timeout. */
  stop(): Promise<void>;
}

export function startWorker(services: EngineServices): Worker {
  const { db, queue } = services;
  const holds = new Set<Hold>();
  let stopping = false;

  async function handle(job: RunJob): Promise<void> {
    let hold: Hold | undefined;
    let notified = false;
    // Listening comes before reading, so that nothing falls between the two.
    const stopListening = await db.listen(holderTopic(job.runId), () => {
      notified = true;
      hold?.lookAgain();
    });
    try {
      hold = await takeHold(services, job);
      if (!hold) return;
      holds.add(hold);
      job.signal.throwIfAborted();
      job.signal.addEventListener('abort', () => hold?.fail(new RunLost()));
      if (notified) hold.lookAgain();
      if (stopping) hold.drain();
      await hold.drive();
    } catch (error) {
      if (!(error instanceof RunLost)) throw error;
    } finally {
      stopListening();
      if (hold) holds.delete(hold);
    }
  }

  const consumer = queue.consumeRuns(handle, { capacity: RUNS_AT_ONCE });
  return {
    async stop() {
      stopping = true;
      for (const hold of holds) hold.drain();
      const hurrying = setInterval(() => holds.forEach((hold) => hold.hurry()), GRACE_MS);
      await consumer.stop();
      clearInterval(hurrying);
    },
  };
}

function takeHold(services: EngineServices, job: RunJob): Promise<Hold | undefined> {
  return services.db.withTenant(job.tenantId, async (tx) => {
    const claim = await claimRun(services, tx, job);
    if (!claim) return undefined;
    const hold = new Hold(services, await restoreRun(services, tx, claim));
    await hold.takeAnswers(tx, claim.waits);
    // Without this, a worker that was frozen after fetching the job would wake and take the run from its successor.
    // It comes last because it locks the job's row, which holds up the heartbeat of all this worker's jobs.
    if (!(await job.touch(tx))) throw new RunLost();
    return hold;
  });
}
