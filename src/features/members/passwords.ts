import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { selectGrants } from '../../access/holders.js';
import { hashPassword, requirePassword } from '../../access/passwords.js';
import { UserError } from '../../base/errors.js';
import type { Member } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { changeAccess } from '../roles/granting.js';
import { asMember, findPasswordReset } from './before-sign-in.js';
import { type SignedIn, closeSessions, openSession, requireSignedIn } from './sessions.js';
import { replacePassword, tryPassword } from './sign-in.js';
import { requireHoldingAllOf, requireMember, stillVouches } from './members.js';

/** Ends the member's other sessions, and voids a reset that is pending. */
export async function changePassword(
  ctx: RequestContext,
  { currentPassword, newPassword }: { currentPassword: string; newPassword: string },
): Promise<Member> {
  const account = requireSignedIn(ctx.actor);
  requirePassword(newPassword, 'newPassword');
  const wrong = new UserError('INPUT_INVALID', '`currentPassword` is not your password.', 'currentPassword');
  const member = await tryPassword(ctx, account, currentPassword);
  if (member?.id !== account.memberId) throw wrong;
  const passwordHash = await hashPassword(ctx, newPassword);

  return changeAccess(ctx, async (tx) => {
    if (!(await replacePassword(tx, member, passwordHash))) throw wrong;
    await tx.passwordReset.deleteMany({ where: { memberId: member.id } });
    await closeSessions(tx, member.id, ctx.actor.credentialId);
    await recordAudit(ctx, tx, 'member.passwordChanged', member);
    return member;
  });
}

/** The old password works until the token is used, so a token that is mislaid locks nobody out. */
export function issuePasswordReset(
  ctx: RequestContext,
  { memberId }: { memberId: string },
): Promise<{ token: string; expiresAt: Date }> {
  authorize(ctx.actor, 'edit', 'Member');
  return changeAccess(ctx, async (tx) => {
    const member = await requireMember(tx, memberId);
    await requireHoldingAllOf(ctx, tx, member.id, 'reset the password of');
    if (member.passwordHash === null && member.oidcSubject !== null) {
      // With a password, they would keep their way in after the provider had shut them out.
      const message = "This member signs in through the tenant's provider, and has no password to reset.";
      throw new UserError('INPUT_INVALID', message, 'memberId');
    }
    const { secret, secretHash } = newSecret('passwordReset');
    const expiresAt = new Date(ctx.clock.now().getTime() + ctx.limits.passwordResetMs);
    const reset = { secretHash, expiresAt, issuedBy: ctx.actor.id };
    const create = { ...reset, memberId, tenantId: member.tenantId };
    await tx.passwordReset.upsert({ where: { memberId }, create, update: reset });
    await recordAudit(ctx, tx, 'member.passwordResetIssued', member);
    return { token: secret, expiresAt };
  });
}

export async function resetPassword(
  ctx: RequestContext,
  { token, newPassword }: { token: string; newPassword: string },
): Promise<SignedIn> {
  requirePassword(newPassword, 'newPassword');
  const invalid = new UserError(
    'TOKEN_INVALID',
    'This token is unknown, used, expired or void. Ask for a new one.',
    'token',
  );
  const reset = await findPasswordReset(ctx, token);
  if (!reset) throw invalid;
  const { memberId, tenantId, secretHash, issuedBy } = reset;
  const passwordHash = await hashPassword(ctx, newPassword);

  const own = asMember(ctx, { id: memberId, tenantId });
  return changeAccess(own, async (tx) => {
    if ((await tx.passwordReset.deleteMany({ where: { secretHash } })).count === 0) throw invalid;
    if (!(await stillVouches(own, tx, issuedBy, await selectGrants(tx, memberId, ctx.clock.now())))) throw invalid;

    const member = await requireMember(tx, memberId);
    await replacePassword(tx, member, passwordHash);
    await closeSessions(tx, memberId);
    await recordAudit(own, tx, 'member.passwordReset', member, { issuedBy });
    return openSession(own, tx, member);
  });
}
