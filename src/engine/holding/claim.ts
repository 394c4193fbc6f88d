import type { Run, Transaction, Wait } from '../../db/database.js';
import type { RunJob } from '../../queue/queue.js';
import type { EngineServices } from '../services.js';
import { changeStatus, isFinal, lockRun } from '../status.js';
import { reviewWaits, sendAlarm } from '../waits.js';

export interface Claim {
  /** In the epoch that this worker holds. */
  run: Run;
  waits: Wait[];
  /** No worker has had it before, so it has no checkpoint. */
  fresh: boolean;
}

/** Takes a run from whoever had it, unless there is nothing to do for it. A job only means "look again". */
export async function claimRun(services: EngineServices, tx: Transaction, job: RunJob): Promise<Claim | undefined> {
  const run = await lockRun(tx, job.runId);
  if (!run || isFinal(run.status)) return undefined;

  const at = services.clock.now();
  const fresh = run.epoch === 0;
  const waits = fresh ? [] : await reviewWaits(tx, run.id, at);
  if (run.status === 'WAITING' && waits.every((wait) => wait.status === 'OPEN')) {
    // This job may be the alarm itself, come early by another machine's clock.
    if (run.wakeAt) await sendAlarm(services, tx, run, run.wakeAt);
    return undefined;
  }

  const epoch = run.epoch + 1;
  if (run.status === 'RUNNING')
    return { run: await tx.run.update({ where: { id: run.id }, data: { epoch } }), waits, fresh };
  const data = { status: 'RUNNING', epoch, startedAt: run.startedAt ?? at } as const;
  return {
    run: await changeStatus(tx, run.id, data, { type: fresh ? 'RUN_STARTED' : 'RUN_RESUMED', at }),
    waits,
    fresh,
  };
}
