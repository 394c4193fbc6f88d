import { withSystem } from '../db/system.js';
import { dueKeys } from '../queue/due-keys.js';
import type { Chore } from '../queue/upkeep.js';
import type { EngineServices } from './services.js';

const RUNS_AT_ONCE = 1000;

/**
 * Sends a job for each run that could move and has none. Facts commit with their jobs, so this finds only what was lost
 * from outside: a job deleted by hand, a backup restored without the queue, or a clock that jumped past an alarm.
 */
export function sweepChore(services: EngineServices): Chore {
  const { db, queue, log } = services;
  return {
    name: 'sweep',
    everyMs: 30_000,
    async run(signal) {
      for (const { tenantId, runId } of await findStranded(services)) {
        if (signal.aborted) return;
        log.warn({ tenantId, runId }, 'A run had no job, and is given one');
        await db.withTenant(tenantId, (tx) => queue.sendRunJob(tx, { tenantId, runId }));
      }
    },
  };
}

/** One statement, so that it sees a run and its jobs at the same moment. */
function findStranded({ db, clock }: EngineServices): Promise<{ tenantId: string; runId: string }[]> {
  return withSystem(
    db,
    (tx) => tx.$queryRaw`
      SELECT tenant_id AS "tenantId", id AS "runId" FROM runs
      WHERE finished_at IS NULL
        AND (status <> 'WAITING' OR wake_at <= ${clock.now()}
          OR EXISTS (SELECT FROM waits WHERE run_id = runs.id AND waits.status IN ('ANSWERED', 'OVERDUE')))
        AND NOT EXISTS (
          SELECT FROM turns WHERE conversation_id = runs.conversation_id AND finished_at IS NULL AND number < runs.turn)
        AND NOT EXISTS (SELECT FROM (${dueKeys('runs')}) job WHERE job.key = runs.id)
      LIMIT ${RUNS_AT_ONCE}`,
  );
}
