import type { Clock } from '../base/clock.js';
import { newId } from '../base/ids.js';
import { type JsonObject, encodeJson } from '../base/json.js';
import { Prisma, type Transaction } from '../db/database.js';
import type { Actor } from './actor.js';

/** A row, as a rule. Unless it is a workspace, it belongs to that of the first of the last three that it has. */
interface Target {
  id: string;
  tenantId: string | null;
  workspaceId?: string | null;
  workflowId?: string | null;
  runId?: string | null;
}

/** Commits with the change that it records, in the log of the target's tenant. Details hold no secret or run data. */
export async function recordAudit(
  { actor, clock }: { actor: Pick<Actor, 'id'>; clock: Clock },
  tx: Transaction,
  action: string,
  target: Target,
  details: JsonObject = {},
): Promise<void> {
  const workspaceId = await selectWorkspaceId(tx, target);
  tx.defer(Prisma.sql`
    INSERT INTO audit_entries (id, tenant_id, workspace_id, actor_id, action, target_id, details, at)
    VALUES (${newId('aud')}, ${target.tenantId}, ${workspaceId}, ${actor.id}, ${action}, ${target.id},
      ${encodeJson(details)}, ${clock.now()})`);
}

async function selectWorkspaceId(tx: Transaction, { id, workspaceId, workflowId, runId }: Target) {
  const select = { workspaceId: true };
  if (id.startsWith('wsp_')) return id;
  if (workspaceId) return workspaceId;
  if (workflowId) return (await tx.workflow.findUnique({ where: { id: workflowId }, select }))?.workspaceId;
  return runId ? (await tx.run.findUnique({ where: { id: runId }, select }))?.workspaceId : null;
}
