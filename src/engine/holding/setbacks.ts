/**
 * A setback is a takeover, or a hold that fails although the database is well. A run counts those since it last made
 * progress, since it may be their cause.
 */
import type { Failure } from '../../compiler/failure.js';
import type { Database } from '../../db/database.js';
import type { RunJob } from '../../queue/queue.js';

export const SUSPECT_AFTER = 2;
export const ABANDON_AFTER = 5;
/** A suspect that has done no harm for this long is in a slow call, and must not keep the others waiting. */
const LONGEST_ALONE_MS = 5000;

export const abandoned: Failure = {
  code: 'RUN_ABANDONED',
  message: `The run was given up: ${ABANDON_AFTER} times in a row, its worker died or failed before it made any progress.`,
  hint: "Look at the steps that were terminated, and ask the operator to search the workers' logs for the run's id.",
  nodeId: null,
};

/** Counts a hold that has just failed, and gives the new count. If even that fails, the run is not to blame. */
export function countFailure(db: Database, job: RunJob): Promise<number | undefined> {
  const counting = db.withTenant(job.tenantId, async (tx) => {
    const [run] = await tx.run.updateManyAndReturn({
      where: { id: job.runId, finishedAt: null, status: { not: 'WAITING' } },
      data: { setbacks: { increment: 1 } },
      select: { setbacks: true },
    });
    if (!(await job.touch(tx))) throw new Error('The job has gone to another worker.');
    return run?.setbacks;
  });
  return counting.catch(() => undefined);
}

/** Lets one worker's suspects go on one at a time, so that those which only stood beside the culprit are cleared. */
export class Quarantine {
  #last: Promise<void> = Promise.resolve();

  /** Resolves when it is the caller's turn, to the function that lets the next suspect in. */
  async enter(): Promise<() => void> {
    const before = this.#last;
    let end!: () => void;
    this.#last = new Promise((resolve) => (end = resolve));
    await before;
    setTimeout(end, LONGEST_ALONE_MS).unref();
    return end;
  }
}
