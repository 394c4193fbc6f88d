import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import { selectRouted } from '../../engine/version-routing.js';

/** With a schedule's id, the canary instead if that schedule is on it. */
export async function requireLiveVersion(
  tx: Transaction,
  workflowId: string,
  scheduleId?: string,
): Promise<{ versionId: string; programId: string }> {
  const routed = await selectRouted(tx, workflowId, scheduleId);
  if (routed) return { versionId: routed.versionId, programId: routed.programId };
  throw new UserError('NOT_PUBLISHED', 'A schedule runs the live version. Publish the workflow first.', 'workflowId');
}
