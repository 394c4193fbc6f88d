import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import type { Member } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { changeAccess, isTenantAdmin, requireAnotherAdmin } from '../roles/granting.js';
import { closeSessions } from './sessions.js';
import { requireHoldingAllOf, requireMember } from './members.js';

/** The keys that the member made are the tenant's, and go on working. */
export function removeMember(ctx: RequestContext, { memberId }: { memberId: string }): Promise<Member> {
  authorize(ctx.actor, 'delete', 'Member');
  return changeAccess(ctx, async (tx) => {
    const { id, email } = await requireMember(tx, memberId);
    await requireHoldingAllOf(ctx, tx, id, 'remove');
    const member = await tx.member.update({ where: { id }, data: { removedAt: ctx.clock.now(), passwordHash: null } });

    const grants = await tx.memberGrant.findMany({ where: { memberId } });
    await tx.memberGrant.deleteMany({ where: { memberId } });
    if (grants.some(isTenantAdmin)) await requireAnotherAdmin(ctx, tx, 'member', 'memberId');

    await tx.passwordReset.deleteMany({ where: { memberId } });
    await tx.invitation.deleteMany({ where: { OR: [{ invitedBy: id }, { email }] } });
    await closeSessions(tx, id);
    await recordAudit(ctx, tx, 'member.removed', member, { email });
    return member;
  });
}
