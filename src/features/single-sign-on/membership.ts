import { recordAudit } from '../../access/audit.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Identity } from '../../capabilities/oidc/identity.js';
import type { Member, MemberGrant, Transaction } from '../../db/database.js';
import { isName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { requireEmail } from '../members/members.js';
import { asMember } from '../members/before-sign-in.js';
import { closeSessions } from '../members/sessions.js';

type Held = Pick<MemberGrant, 'role' | 'workspaceId'>;

const refusal = (message: string) => new UserError('SIGN_IN_FAILED', message);

/** The member with this subject, or else with this email, or else a new one. */
export async function admitMember(
  ctx: RequestContext,
  tx: Transaction,
  { subject: oidcSubject, tenantId, mayJoin, ...claimed }: Identity & { tenantId: string; mayJoin: boolean },
): Promise<Member> {
  const known = await tx.member.findFirst({ where: { oidcSubject, removedAt: null } });
  if (known) return known;

  // Needed for joining too: approvals are assigned by email.
  if (claimed.email === undefined) throw refusal('The provider gave no email that it has verified.');
  const email = requireEmail(claimed.email, 'email');
  const namesake = await tx.member.findFirst({ where: { email, removedAt: null } });
  if (namesake) return link(asMember(ctx, namesake), tx, namesake, oidcSubject);

  if (await tx.member.findFirst({ where: { OR: [{ oidcSubject }, { email }] } })) {
    throw refusal('You were removed from this tenant. Ask an admin for an invitation.');
  }
  if (!mayJoin) throw refusal('None of your groups has a role in this tenant.');
  const name = isName(claimed.name) ? claimed.name : email;
  const member = await tx.member.create({
    data: { id: newId('mem'), tenantId, email, name, oidcSubject, createdAt: ctx.clock.now() },
  });
  await recordAudit(asMember(ctx, member), tx, 'member.joined', member, { email });
  return member;
}

/**
 * Whoever invited this email saw the token and may have chosen the password, so it must not open what the groups will
 * add. An admin has nothing to gain, and keeps theirs as the way in when the provider fails.
 */
async function link(own: RequestContext, tx: Transaction, member: Member, oidcSubject: string): Promise<Member> {
  if (member.oidcSubject !== null)
    throw refusal('Your email belongs to a member with another account at the provider.');
  const memberId = member.id;
  const isAdmin = (await tx.memberGrant.count({ where: { memberId, role: 'admin', workspaceId: null } })) > 0;
  const data = isAdmin ? { oidcSubject } : { oidcSubject, passwordHash: null };
  // The row is locked first, so a sign-in with the password either has its session by now or will fail.
  const linked = await tx.member.update({ where: { id: memberId }, data });
  if (!isAdmin) {
    await tx.passwordReset.deleteMany({ where: { memberId } });
    await closeSessions(tx, memberId);
  }
  await recordAudit(own, tx, 'member.linked', member, { passwordKept: isAdmin });
  return linked;
}

/** Touches only the provider's grants. Those never count as the tenant's last admin, so that cannot be lost here. */
export async function syncGrants(own: RequestContext, tx: Transaction, member: Member, mapped: Held[]): Promise<void> {
  const keyOf = ({ role, workspaceId }: Held) => `${role} ${workspaceId}`;
  const mine = { tenantId: member.tenantId, memberId: member.id, source: 'PROVIDER' } as const;
  const missing = new Map(mapped.map(({ role, workspaceId }) => [keyOf({ role, workspaceId }), { role, workspaceId }]));
  const audit = (action: string, { role, workspaceId }: Held) =>
    recordAudit(own, tx, action, { ...member, workspaceId }, { role, workspaceId, source: mine.source });

  for (const grant of await tx.memberGrant.findMany({ where: mine })) {
    if (missing.delete(keyOf(grant))) continue;
    await tx.memberGrant.deleteMany({ where: { id: grant.id } });
    await audit('member.roleRevoked', grant);
    recheckSubscriptions(tx, member.id);
  }
  for (const grant of missing.values()) {
    await tx.memberGrant.create({ data: { ...mine, ...grant, id: newId('grt') } });
    await audit('member.roleGranted', grant);
  }
}
