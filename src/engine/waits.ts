import { StepError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import { required } from '../base/required.js';
import type { Failure } from '../compiler/failure.js';
import { Packer } from '../db/blobs.js';
import type { Transaction, Wait } from '../db/database.js';
import { notify } from '../db/notify.js';
import type { EngineServices } from './services.js';
import { changeStatus, lockRun } from './status.js';
import { holderTopic } from './topics.js';

export type WaitKey = Pick<Wait, 'id' | 'tenantId' | 'runId'>;
export type WaitError = Omit<Failure, 'nodeId'>;
export type WaitAnswer = { result: Json } | { error: WaitError };

/** It is a stored format. `at` is when it was given, which may be long before a worker takes it. */
export type StoredAnswer = WaitAnswer & { at: number };

export function errorAnswer({ code, message, options }: StepError): WaitAnswer {
  return { error: { code, message, hint: options.hint ?? null } };
}

/** Whatever answered is out of sight, so the node's `retry` alone decides whether to ask again. */
export function stepErrorOf({ code, message, hint }: WaitError): StepError {
  return new StepError(code, message, { hint: hint ?? undefined, retryable: true });
}

/** Hands a wait its answer. False if it has one already, is past its deadline or is no longer wanted. */
export async function answerWait(
  services: EngineServices,
  tx: Transaction,
  wait: WaitKey,
  answer: WaitAnswer,
): Promise<boolean> {
  const run = required(await lockRun(tx, wait.runId));
  if (!(await storeAnswer(services, tx, wait, answer))) return false;
  // So that whoever answered never reads that the run still waits.
  if (run.status === 'WAITING') changeStatus(tx, run, { status: 'QUEUED' });
  return true;
}

/** The run is parked or held: a job serves the one case and a notification the other, and both are always sent. */
export async function storeAnswer(
  { queue, clock }: EngineServices,
  tx: Transaction,
  { id, tenantId, runId }: WaitKey,
  answer: WaitAnswer,
): Promise<boolean> {
  const packer = new Packer(tenantId, runId);
  const now = clock.now();
  const { count } = await tx.wait.updateMany({
    where: { id, status: 'OPEN', OR: [{ dueAt: null }, { dueAt: { gt: now } }] },
    data: { status: 'ANSWERED', answer: packer.pack({ ...answer, at: now.getTime() } satisfies StoredAnswer) },
  });
  if (count === 0) return false;

  packer.flush(tx);
  await queue.sendRunJob(tx, { tenantId, runId, urgent: true });
  notify(tx, holderTopic(runId));
  return true;
}

/** The waits of a run that are not closed. One whose deadline has come can no longer be answered after this. */
export async function reviewWaits(tx: Transaction, runId: string, now: Date): Promise<Wait[]> {
  await tx.wait.updateMany({ where: { runId, status: 'OPEN', dueAt: { lte: now } }, data: { status: 'OVERDUE' } });
  return tx.wait.findMany({
    where: { runId, status: { in: ['OPEN', 'ANSWERED', 'OVERDUE'] } },
    orderBy: { stepNumber: 'asc' },
  });
}

/** Sends the job that wakes a parked run at a deadline. The queue goes by real time, whatever the engine's clock. */
export function sendAlarm(
  { queue, clock }: EngineServices,
  tx: Transaction,
  { tenantId, id }: { tenantId: string; id: string },
  dueAt: Date,
): Promise<void> {
  const startAfter = new Date(Date.now() + dueAt.getTime() - clock.now().getTime());
  return queue.sendRunJob(tx, { tenantId, runId: id, startAfter, urgent: true });
}
