import { UserError } from '../base/errors.js';
import { required } from '../base/required.js';
import type { Prisma, Run, Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import { deleteCheckpoints } from './checkpointer/checkpointer.js';
import type { EngineServices } from './services.js';
import { changeStatus, isFinal, lockRun } from './status.js';
import { holderTopic } from './topics.js';

type Finish = Pick<Prisma.RunUpdateInput, 'outcome' | 'errorCode'> & {
  status: 'COMPLETED' | 'FAILED' | 'CANCELLED';
};

/** Gives a run its final status and its last event. The caller holds its row lock, and has ended its steps. */
export async function finishRun(tx: Transaction, runId: string, finish: Finish, at: Date): Promise<Run> {
  await deleteCheckpoints(tx, runId);
  const data = { ...finish, finishedAt: at, wakeAt: null, epoch: { increment: 1 } };
  return changeStatus(tx, runId, data, { type: 'RUN_FINISHED', at });
}

/** Ends a run from outside. Its worker, if it has one, can write nothing more, and is told to abort its calls. */
export async function cancelRun({ clock }: EngineServices, tx: Transaction, runId: string): Promise<Run> {
  const run = required(await lockRun(tx, runId));
  if (run.status === 'CANCELLED') return run;
  if (isFinal(run.status)) throw new UserError('RUN_FINISHED', `The run has already ended as ${run.status}.`, 'runId');

  const at = clock.now();
  await terminateSteps(tx, run, at);
  await tx.wait.updateMany({ where: { runId, status: { not: 'CLOSED' } }, data: { status: 'CLOSED' } });
  await notify(tx, holderTopic(runId));
  return finishRun(tx, runId, { status: 'CANCELLED' }, at);
}

async function terminateSteps(tx: Transaction, { id: runId, tenantId, lastEvent }: Run, at: Date): Promise<void> {
  const steps = await tx.step.updateManyAndReturn({
    where: { runId, status: { in: ['RUNNING', 'WAITING'] } },
    data: { status: 'TERMINATED', finishedAt: at, outcome: null, errorCode: null },
    select: { number: true, nodeId: true },
  });
  if (steps.length === 0) return;

  await tx.event.createMany({
    data: steps.map(({ number, nodeId }, index) => ({
      tenantId,
      runId,
      sequence: lastEvent + index + 1,
      type: 'STEP_FINISHED',
      at,
      stepNumber: number,
      nodeId,
    })),
  });
  await tx.run.updateMany({ where: { id: runId }, data: { lastEvent: { increment: steps.length } } });
}
