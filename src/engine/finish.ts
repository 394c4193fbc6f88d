import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { Failure } from '../compiler/failure.js';
import type { Ending } from '../compiler/host.js';
import { afterCommit } from '../db/after-commit.js';
import { Packer } from '../db/blobs.js';
import type { Run, Transaction, Wait } from '../db/database.js';
import { notify } from '../db/notify.js';
import { endTurn } from './chat/end-turn.js';
import { deleteCheckpoints } from './checkpointer/checkpointer.js';
import { answerParent, countChildren } from './children.js';
import { byKeeper } from './keepers.js';
import type { EngineServices } from './services.js';
import { changeStatus, isFinal, lockRun } from './status.js';
import { holderTopic } from './topics.js';

interface Finish {
  ending: Ending;
  /** The ending, packed. */
  outcome: Uint8Array<ArrayBuffer>;
  /** What it leaves to its conversation, if it is a turn of one and completes. */
  kept?: JsonObject;
}

/** Ends a run from inside. The caller holds its row lock, and has ended its steps and closed its waits. */
export async function finishRun(
  services: EngineServices,
  tx: Transaction,
  held: Run,
  { ending, outcome, kept }: Finish,
): Promise<void> {
  const run = seal(
    services,
    tx,
    held,
    'error' in ending
      ? { status: 'FAILED', errorCode: ending.error.code, errorNodeId: ending.error.nodeId, outcome }
      : { status: 'COMPLETED', outcome },
  );
  await answerParent(services, tx, run, ending);
  await endTurn(services, tx, run, 'error' in ending ? undefined : kept);
  if (!services.onFaultPoint) return;
  // The point lies inside the commit, so what is deferred must have been sent.
  await lockRun(tx, run.id);
  await services.onFaultPoint('finishing', run.id);
}

/** Fails a run that no worker can go on with. The caller holds its row lock. */
export async function abandonRun(services: EngineServices, tx: Transaction, run: Run, error: Failure): Promise<void> {
  const packer = new Packer(run.tenantId, run.id);
  await cutShort(services, tx, run);
  await finishRun(services, tx, run, { ending: { error }, outcome: packer.pack({ error }) });
  packer.flush(tx);
}

/** Ends a run from outside. Its worker, if it has one, can write nothing more, and is told to abort its calls. */
export async function cancelRun(services: EngineServices, tx: Transaction, runId: string): Promise<Run> {
  const run = required(await lockRun(tx, runId));
  if (run.status === 'CANCELLED') return run;
  if (isFinal(run.status)) throw new UserError('RUN_FINISHED', `The run has already ended as ${run.status}.`, 'runId');
  const cancelled = await cancelLocked(services, tx, run);
  await answerParent(services, tx, cancelled, undefined);
  await endTurn(services, tx, cancelled, undefined);
  return required(await lockRun(tx, runId));
}

/**
 * Closes waits of a run whose row lock the caller holds, and cancels the child runs that are still working on them.
 * A child that ends locks its own row and then its parent's wait, so the waits are locked last here too.
 */
export async function closeWaits(
  services: EngineServices,
  tx: Transaction,
  waits: Pick<Wait, 'id' | 'kind'>[],
): Promise<void> {
  if (waits.length === 0) return;
  const parentWaitId = { in: waits.filter(({ kind }) => kind === 'child').map(({ id }) => id) };
  if (parentWaitId.in.length > 0) {
    const where = { parentWaitId, finishedAt: null };
    for (const { id } of await tx.run.findMany({ where, select: { id: true }, orderBy: { id: 'asc' } })) {
      const child = required(await lockRun(tx, id));
      if (!isFinal(child.status)) await cancelLocked(services, tx, child);
    }
    await countChildren(tx, parentWaitId.in);
  }
  await tx.wait.updateMany({ where: { id: { in: waits.map(({ id }) => id) } }, data: { status: 'CLOSED' } });
  for (const [keeper, kept] of byKeeper(services.keepers, waits)) {
    const ids = kept.map(({ id }) => id);
    await keeper.closed(tx, ids, services.clock.now());
  }
}

async function cancelLocked(services: EngineServices, tx: Transaction, run: Run): Promise<Run> {
  await cutShort(services, tx, run);
  return seal(services, tx, run, { status: 'CANCELLED' });
}

async function cutShort(services: EngineServices, tx: Transaction, run: Run): Promise<void> {
  const where = { runId: run.id, status: { not: 'CLOSED' } } as const;
  await terminateSteps(tx, run, services.clock.now());
  await closeWaits(services, tx, await tx.wait.findMany({ where, select: { id: true, kind: true } }));
  notify(tx, holderTopic(run.id));
}

function seal(
  { clock, observer }: EngineServices,
  tx: Transaction,
  unfinished: Run,
  end: Partial<Pick<Run, 'outcome' | 'errorCode' | 'errorNodeId'>> & Pick<Run, 'status'>,
): Run {
  const at = clock.now();
  tx.defer(deleteCheckpoints(unfinished.id));
  const data = { ...end, finishedAt: at, wakeAt: null, epoch: unfinished.epoch + 1 };
  const run = changeStatus(tx, unfinished, data, { type: 'RUN_FINISHED', at });
  afterCommit(tx, () => observer.runEnded(run));
  return run;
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
