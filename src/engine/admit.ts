import { UserError } from '../base/errors.js';
import { Prisma, type Transaction } from '../db/database.js';
import { queuedRuns, requireRoomInQueue } from '../quotas/queued-runs.js';
import type { RunRequest } from './start.js';

export function tenantSuspended(): UserError {
  const message = 'The tenant is suspended, so it can begin no new work. Ask the operator to resume it.';
  return new UserError('TENANT_SUSPENDED', message);
}

/**
 * Refuses a run that may not start. The lock is the one that the run's foreign key takes anyway: it makes a start and
 * the deletion of its workflow take turns, so that neither misses the other.
 */
export async function admitRun(
  tx: Transaction,
  { tenantId, workflowId, parentId }: Pick<RunRequest, 'tenantId' | 'workflowId' | 'parentId'>,
  mostQueued: number,
): Promise<void> {
  const [found] = await tx.query<{ active: boolean; queued: number }>(Prisma.sql`
    SELECT tenants.suspended_at IS NULL AND tenants.deleted_at IS NULL AS active, (${queuedRuns}) AS queued
    FROM workflows JOIN workspaces ON workspaces.id = workspace_id JOIN tenants ON tenants.id = workflows.tenant_id
    WHERE workflows.id = ${workflowId} AND workflows.deleted_at IS NULL AND workspaces.deleted_at IS NULL
    FOR KEY SHARE OF workflows`);
  if (!found) throw new UserError('NOT_FOUND', 'The workflow has been deleted.', 'workflowId');
  // A child is part of work that has been accepted already.
  if (parentId) return;
  if (!found.active) throw tenantSuspended();
  await requireRoomInQueue(tx, tenantId, { queued: found.queued, limit: mostQueued });
}
