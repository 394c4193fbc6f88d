import { authorize, may } from '../../access/ability.js';
import { AccessError, type Actor, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { newId } from '../../base/ids.js';
import type { Member, Session, Transaction } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { requireHoldingAllOf } from './members.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

export type { Session };

export interface SignedIn {
  sessionId: string;
  token: string;
  expiresAt: Date;
}

/** For a caller that has proved who the member is, and that writes the audit entry. */
export async function openSession(
  { clock, limits }: RequestContext,
  tx: Transaction,
  { id: memberId, tenantId }: Pick<Member, 'id' | 'tenantId'>,
): Promise<SignedIn> {
  const { secret, secretHash } = newSecret('session');
  const createdAt = clock.now();
  const expiresAt = new Date(createdAt.getTime() + limits.sessionMs);
  const session = await tx.session.create({
    data: { id: newId('ses'), tenantId, memberId, secretHash, createdAt, expiresAt },
  });
  return { sessionId: session.id, token: secret, expiresAt };
}

export async function closeSessions(tx: Transaction, memberId: string, except?: string): Promise<void> {
  await tx.session.deleteMany({ where: { memberId, ...(except && { id: { not: except } }) } });
  recheckSubscriptions(tx, memberId);
}

export function requireSignedIn(actor: Actor): { memberId: string; tenantId: string; email: string } {
  const tenantId = tenantIdOf(actor);
  if (actor.email === undefined) throw new AccessError('FORBIDDEN', "This needs a member's session, not a key.");
  return { memberId: actor.id, tenantId, email: actor.email };
}

/** Everyone's for whoever manages members, and otherwise a member's own. */
function reachable({ actor, clock }: RequestContext) {
  const unexpired = { expiresAt: { gt: clock.now() } };
  if (actor.email !== undefined && !may(actor, 'edit', 'Member')) return { ...unexpired, memberId: actor.id };
  authorize(actor, 'edit', 'Member');
  return unexpired;
}

export function listSessions(
  ctx: RequestContext,
  { memberId, ...page }: PageRequest & { memberId?: string | null },
): Promise<Page<Session>> {
  const conditions = [reachable(ctx), typeof memberId === 'string' ? { memberId: matching(memberId) } : {}];
  return newestFirst(ctx, page, conditions, (tx, query) => tx.session.findMany(query));
}

export function revokeSession(ctx: RequestContext, { sessionId }: { sessionId: string }): Promise<Session> {
  const where = { ...reachable(ctx), id: matching(sessionId) };
  return ctx.transaction(async (tx) => {
    const session = (await tx.session.findFirst({ where })) ?? notFound('session', 'sessionId');
    if (session.memberId !== ctx.actor.id) await requireHoldingAllOf(ctx, tx, session.memberId, 'sign out');
    const { count } = await tx.session.deleteMany({ where });
    if (count === 0) notFound('session', 'sessionId');
    await recordAudit(ctx, tx, 'session.revoked', session, { memberId: session.memberId });
    recheckSubscriptions(tx, session.memberId);
    return session;
  });
}

export function signOut(ctx: RequestContext, { everywhere }: { everywhere?: boolean | null }): Promise<object> {
  const { memberId, tenantId } = requireSignedIn(ctx.actor);
  const id = ctx.actor.credentialId;
  return ctx.transaction(async (tx) => {
    await tx.session.deleteMany({ where: everywhere ? { memberId } : { id } });
    await recordAudit(
      ctx,
      tx,
      'member.signedOut',
      { id: memberId, tenantId },
      { sessionId: id, everywhere: !!everywhere },
    );
    recheckSubscriptions(tx, memberId);
    return {};
  });
}
