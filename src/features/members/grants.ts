import { authorize, may, reach } from '../../access/ability.js';
import { requireHolding } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Member, MemberGrant } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inGroups } from '../loader.js';
import { changeAccess, isTenantAdmin, requireAnotherAdmin, resolveGrant } from '../roles/granting.js';
import { requireWorkspace } from '../workspaces/workspaces.js';
import { requireMember } from './members.js';

export type { MemberGrant };

/** Granting twice changes nothing. */
export function createGrant(
  ctx: RequestContext,
  { memberId, role, workspaceId = null }: { memberId: string; role: string; workspaceId?: string | null },
): Promise<{ member: Member; grant: MemberGrant }> {
  authorize(ctx.actor, 'create', 'MemberGrant');
  return changeAccess(ctx, async (tx) => {
    const member = await requireMember(tx, memberId);
    if (workspaceId !== null) await requireWorkspace(ctx, tx, workspaceId);
    authorize(ctx.actor, 'create', 'MemberGrant', { workspaceId });
    requireHolding(ctx.actor, await resolveGrant(tx, { role, workspaceId }));

    const data = { tenantId: member.tenantId, memberId, role, workspaceId, source: 'MANUAL' } as const;
    const existing = await tx.memberGrant.findFirst({ where: data });
    if (existing) return { member, grant: existing };
    const grant = await tx.memberGrant.create({ data: { ...data, id: newId('grt') } });
    await recordAudit(ctx, tx, 'member.roleGranted', { ...member, workspaceId }, { role, workspaceId });
    return { member, grant };
  });
}

export function revokeGrant(ctx: RequestContext, { grantId }: { grantId: string }): Promise<Member> {
  const where = { id: matching(grantId), AND: reach(ctx.actor, 'revoke', 'MemberGrant') };
  return changeAccess(ctx, async (tx) => {
    const grant = await tx.memberGrant.findFirst({ where, include: { member: true } });
    const { member, role, workspaceId, source } = grant ?? notFound('grant', 'grantId');
    requireHolding(ctx.actor, await resolveGrant(tx, { role, workspaceId }), 'take away');
    if (source === 'PROVIDER') {
      const message =
        'The provider would give this role again at the next sign-in. Change the groups there, or their mapping.';
      throw new UserError('INPUT_INVALID', message, 'grantId');
    }
    await tx.memberGrant.deleteMany({ where });
    if (isTenantAdmin({ role, workspaceId })) await requireAnotherAdmin(ctx, tx, 'member', 'grantId');
    await recordAudit(ctx, tx, 'member.roleRevoked', { ...member, workspaceId }, { role, workspaceId });
    recheckSubscriptions(tx, member.id);
    return member;
  });
}

/** Leaves out the grants in workspaces that the caller cannot see. */
export const loadGrants = defineLoader(async ({ actor }, tx, memberIds: string[]) => {
  const grants = await tx.memberGrant.findMany({ where: { memberId: { in: memberIds } }, orderBy: { id: 'asc' } });
  const visible = grants.filter(({ workspaceId: id }) => id === null || may(actor, 'see', 'Workspace', { id }));
  return inGroups(memberIds, visible, ({ memberId }) => memberId);
});

const loadWorkspace = defineLoader(async (_, tx, ids: string[]) => {
  const byId = new Map((await tx.workspace.findMany({ where: { id: { in: ids } } })).map((row) => [row.id, row]));
  return ids.map((id) => byId.get(id) ?? null);
});

/** The workspace of a grant, a key or an invitation. */
export async function readScope(ctx: RequestContext, { workspaceId }: { workspaceId: string | null }) {
  return workspaceId === null ? null : loadWorkspace(ctx, workspaceId);
}
