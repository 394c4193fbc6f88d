/** How a worker gives up a run that has not ended. Each clears `heldBy`, so the next claim is no takeover. */
import type { Run, Transaction } from '../../db/database.js';
import type { EngineServices } from '../services.js';
import { changeStatus } from '../status.js';
import { sendAlarm } from '../waits.js';

/**
 * Leaves a run whose steps all wait as rows alone. The caller holds its row lock and has just found no wait answered,
 * so any answer comes with a job that finds the run parked. `wakeAt` is its next deadline.
 */
export async function parkRun(services: EngineServices, tx: Transaction, run: Run, wakeAt: Date | null): Promise<void> {
  await services.onFaultPoint?.('parking', run.id);
  const parked = { status: 'WAITING', wakeAt, heldBy: null, setbacks: 0 } as const;
  changeStatus(tx, run, parked, { type: 'RUN_WAITING', at: services.clock.now() });
  // If it was last parked with the same deadline, it has that alarm still.
  if (wakeAt && wakeAt.getTime() !== run.wakeAt?.getTime()) await sendAlarm(services, tx, run, wakeAt);
}

/** For a worker that is stopping. The caller holds the run's row lock. */
export async function handOverRun({ queue }: EngineServices, tx: Transaction, { id, tenantId }: Run): Promise<void> {
  await tx.run.updateMany({ where: { id }, data: { heldBy: null } });
  await queue.sendRunJob(tx, { tenantId, runId: id, urgent: true });
}

/** For a worker that cannot run it, and whose job goes back to the queue. */
export async function leaveRun(tx: Transaction, runId: string, heldBy: string): Promise<void> {
  await tx.run.updateMany({ where: { id: runId, heldBy }, data: { heldBy: null } });
}
