import type { WaitKeeper } from '../../engine/keepers.js';
import type { ApprovalTerms } from '../../nodes/human.js';
import { selectUserIds, toEntries } from './assignees.js';
import { announce } from './changes.js';

/** Opens an approval with its wait, and closes one whose wait ends undecided. */
export const approvalKeeper: WaitKeeper = {
  async opened(tx, { id: runId, tenantId, workspaceId }, waits) {
    const asked = waits.map(({ id, terms }) => ({ id, ...(terms as ApprovalTerms) }));
    const userIds = await selectUserIds(tx, [...new Set(asked.flatMap(({ assignees }) => assignees?.users ?? []))]);
    const data = asked.map(({ assignees, ...terms }) => ({
      ...terms,
      tenantId,
      workspaceId,
      runId,
      status: 'OPEN' as const,
      assignees: assignees ? toEntries(assignees.roles, assignees.users, userIds) : ['anyone'],
      formerAssignees: [],
      handedOverBy: [],
    }));
    await tx.approval.createMany({ data });
    for (const approval of data) announce(tx, 'OPENED', approval);
  },

  async closed(tx, waitIds, at) {
    const closed = await tx.$queryRaw<{ id: string; tenantId: string; workspaceId: string }[]>`
      UPDATE approvals SET
        status = (CASE WHEN due_at <= ${at} THEN 'OVERDUE' ELSE 'CANCELLED' END)::approval_status,
        closed_at = least(due_at, ${at})
      FROM waits
      WHERE approvals.id = ANY(${waitIds}::text[]) AND approvals.status = 'OPEN' AND waits.id = approvals.id
      RETURNING approvals.id, approvals.tenant_id AS "tenantId", workspace_id AS "workspaceId"`;
    for (const approval of closed) announce(tx, 'CLOSED', approval);
  },
};
