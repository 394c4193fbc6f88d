import { recordAudit } from '../../access/audit.js';
import { isTooLong, verifyPassword, withHashingTurn } from '../../access/passwords.js';
import { UserError } from '../../base/errors.js';
import type { Member, Transaction } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { requireEmail } from './members.js';
import { asMember, findTenantId } from './before-sign-in.js';
import { type SignedIn, openSession } from './sessions.js';

type Account = Pick<Member, 'tenantId' | 'email'>;

export async function signIn(
  ctx: RequestContext,
  input: { tenant: string; email: string; password: string },
): Promise<SignedIn> {
  const email = requireEmail(input.email, 'email');
  const wrong = new UserError('SIGN_IN_FAILED', 'The tenant, email or password is wrong.');
  const tenantId = await findTenantId(ctx, input.tenant);
  if (tenantId === undefined) throw wrong;
  const member = await tryPassword(ctx, { tenantId, email }, input.password);
  if (!member) throw wrong;

  const own = asMember(ctx, member);
  return own.transaction(async (tx) => {
    if (!(await replacePassword(tx, member, member.passwordHash))) throw wrong;
    const signedIn = await openSession(own, tx, member);
    await recordAudit(own, tx, 'member.signedIn', member, { sessionId: signedIn.sessionId });
    return signedIn;
  });
}

/**
 * The member whose password this is. The attempt is counted first, in a commit of its own, so attempts sent at once to
 * several processes get no more guesses. An email that nobody has is counted and hashed like any other.
 */
export async function tryPassword(ctx: RequestContext, account: Account, password: string): Promise<Member | null> {
  if (isTooLong(password)) return null;
  return withHashingTurn(ctx, async () => {
    const member = await ctx.db.withTenant(account.tenantId, async (tx) => {
      await countAttempt(ctx, tx, account);
      return tx.member.findFirst({ where: { email: account.email, removedAt: null } });
    });
    return (await verifyPassword(password, member?.passwordHash)) ? member : null;
  });
}

async function countAttempt({ clock, limits }: RequestContext, tx: Transaction, { tenantId, email }: Account) {
  const now = clock.now();
  const [tally] = await tx.$queryRaw<[{ attempts: number; expiresAt: Date }]>`
    INSERT INTO password_tallies AS t (tenant_id, email, attempts, expires_at)
    VALUES (${tenantId}, ${email}, 1, ${new Date(now.getTime() + limits.passwordWindowMs)})
    ON CONFLICT (tenant_id, email) DO UPDATE SET
      attempts = CASE WHEN t.expires_at > ${now} THEN t.attempts + 1 ELSE 1 END,
      expires_at = CASE WHEN t.expires_at > ${now} THEN t.expires_at ELSE excluded.expires_at END
    RETURNING attempts, expires_at AS "expiresAt"`;
  if (tally.attempts > limits.passwordAttempts) {
    const seconds = Math.ceil((tally.expiresAt.getTime() - now.getTime()) / 1000);
    throw new UserError('RATE_LIMITED', `Too many wrong passwords for this email. Try again in ${seconds} seconds.`);
  }
}

/**
 * Locks the member and forgets the wrong attempts. False if they were removed or their password changed since they
 * were read, which a slow hash leaves time for.
 */
export async function replacePassword(tx: Transaction, member: Member, passwordHash: string | null): Promise<boolean> {
  const where = { id: member.id, passwordHash: member.passwordHash, removedAt: null };
  const { count } = await tx.member.updateMany({ where, data: { passwordHash } });
  await tx.passwordTally.deleteMany({ where: { email: member.email } });
  return count > 0;
}
