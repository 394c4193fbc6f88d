import { type EventType, Prisma, type Run, type RunStatus, type Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import { assignments, selectRunLocked } from '../db/run-rows.js';
import { runTopic, workspaceTopic } from './topics.js';

export function isFinal(status: RunStatus): boolean {
  return status === 'COMPLETED' || status === 'FAILED' || status === 'CANCELLED';
}

/** Takes the run's row lock, under which alone its status changes and its events are numbered. */
export async function lockRun(tx: Transaction, runId: string): Promise<Run | null> {
  const [run] = await tx.query<Run>(selectRunLocked(runId));
  return run ?? null;
}

/** The caller holds the run's row lock. Nothing is read back, so the result is only as fresh as `before`. */
export function changeStatus(
  tx: Transaction,
  before: Run,
  changes: Partial<Run> & Pick<Run, 'status'>,
  event?: { type: EventType; at: Date },
): Run {
  const run = { ...before, ...changes, lastEvent: before.lastEvent + (event ? 1 : 0) };
  tx.defer(
    event
      ? Prisma.sql`
          WITH changed AS (
            UPDATE runs SET ${assignments(changes)}, last_event = last_event + 1 WHERE id = ${run.id} RETURNING last_event
          )
          INSERT INTO events (tenant_id, run_id, sequence, type, at)
          SELECT ${run.tenantId}, ${run.id}, last_event, ${event.type}, ${event.at} FROM changed`
      : Prisma.sql`UPDATE runs SET ${assignments(changes)} WHERE id = ${run.id}`,
  );
  notify(tx, runTopic(run.id), run.status);
  // Whoever waits for the top run to need a person has to hear of a child that does.
  if (run.rootId && run.status === 'WAITING') notify(tx, runTopic(run.rootId), run.status);
  announceStatus(tx, run);
  return run;
}

export function announceStatus(tx: Transaction, { id, workspaceId, status }: Run): void {
  notify(tx, workspaceTopic(workspaceId), JSON.stringify({ runId: id, status }));
}
