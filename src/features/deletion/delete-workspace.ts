import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import type { Transaction, Workspace } from '../../db/database.js';
import { beginDeletion } from '../../engine/deletion/deletion.js';
import { notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { changeAccess } from '../roles/granting.js';
import { type Deleted, markWorkflowsDeleted, refuseWhileNeeded } from './delete-workflow.js';
import { selectWorkspace } from '../workspaces/workspaces.js';

/** Takes its workflows with it, and every role that holds only in it. */
export async function deleteWorkspace(ctx: RequestContext, { workspaceId }: { workspaceId: string }): Promise<Deleted> {
  authorize(ctx.actor, 'delete', 'Workspace');
  const { id, tenantId } = await changeAccess(ctx, async (tx) => {
    const workspace = (await selectWorkspace(ctx, tx, workspaceId)) ?? notFound('workspace', 'workspaceId');
    // Waits for the workflows that are being created.
    await tx.$executeRaw`SELECT FROM workspaces WHERE id = ${workspaceId} FOR UPDATE`;
    const where = { id: workspaceId, deletedAt: null };
    const { count } = await tx.workspace.updateMany({ where, data: { deletedAt: ctx.clock.now() } });
    if (count === 0) return workspace;

    const workflows = await tx.workflow.findMany({ where: { workspaceId }, select: { id: true } });
    const ids = workflows.map((workflow) => workflow.id);
    await markWorkflowsDeleted(ctx, tx, ids);
    await refuseWhileNeeded(tx, `The workspace "${workspace.name}"`, ids);
    await withdrawAccess(ctx, tx, workspace);
    await recordAudit(ctx, tx, 'workspace.deleted', workspace, { name: workspace.name, workflows: ids.length });
    return workspace;
  });
  return { deletedId: id, finished: await beginDeletion(ctx, { of: 'workspace', id, tenantId }) };
}

async function withdrawAccess({ clock }: RequestContext, tx: Transaction, { id, tenantId }: Workspace): Promise<void> {
  const where = { workspaceId: id };
  // Its keys stay, revoked, so that the audit log can still name them.
  await tx.$executeRaw`
    UPDATE api_keys SET revoked_at = coalesce(revoked_at, ${clock.now()}), workspace_id = NULL WHERE workspace_id = ${id}`;
  await tx.invitation.deleteMany({ where });
  await tx.groupMapping.deleteMany({ where });
  await tx.memberGrant.deleteMany({ where });
  recheckSubscriptions(tx, tenantId);
}
