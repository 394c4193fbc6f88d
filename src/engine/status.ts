import type { EventType, Prisma, Run, RunStatus, Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import { runTopic, workspaceTopic } from './topics.js';

export function isFinal(status: RunStatus): boolean {
  return status === 'COMPLETED' || status === 'FAILED' || status === 'CANCELLED';
}

/** Takes the run's row lock, under which alone its status changes and its events are numbered. */
export async function lockRun(tx: Transaction, runId: string): Promise<Run | null> {
  await tx.$executeRaw`SELECT FROM runs WHERE id = ${runId} FOR NO KEY UPDATE`;
  return tx.run.findUnique({ where: { id: runId } });
}

/** The caller holds the run's row lock. */
export async function changeStatus(
  tx: Transaction,
  runId: string,
  data: Prisma.RunUpdateInput & { status: RunStatus },
  event?: { type: EventType; at: Date },
): Promise<Run> {
  const run = await tx.run.update({ where: { id: runId }, data: { ...data, lastEvent: event && { increment: 1 } } });
  if (event) await tx.event.createMany({ data: { ...event, tenantId: run.tenantId, runId, sequence: run.lastEvent } });
  await notify(tx, runTopic(runId));
  // Whoever waits for the top run to need a person has to hear of a child that does.
  if (run.rootId && run.status === 'WAITING') await notify(tx, runTopic(run.rootId));
  await announceStatus(tx, run);
  return run;
}

export function announceStatus(tx: Transaction, { id, workspaceId, status }: Run): Promise<void> {
  return notify(tx, workspaceTopic(workspaceId), JSON.stringify({ runId: id, status }));
}
