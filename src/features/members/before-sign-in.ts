/** Finds the tenant of a caller who has no credential yet. All that follows happens within that tenant. */
import { hashSecret } from '../../access/credentials.js';
import type { Invitation, Member, PasswordReset } from '../../db/database.js';
import { withSystem } from '../../db/system.js';
import { matching } from '../arguments.js';
import { type RequestContext, createContext } from '../context.js';

/** Acts in a member's tenant and under their name, with none of their roles. */
export function asMember(ctx: RequestContext, { id, tenantId }: Pick<Member, 'id' | 'tenantId'>): RequestContext {
  return createContext(ctx, { id, credentialId: id, tenantId, grants: [] }, ctx.signal);
}

export async function findTenantId({ db }: RequestContext, slug: string): Promise<string | undefined> {
  const where = { slug: matching(slug), deletedAt: null };
  return (await withSystem(db, (tx) => tx.tenant.findFirst({ where, select: { id: true } })))?.id;
}

function redeemable({ clock }: RequestContext, token: string) {
  return { secretHash: hashSecret(token), expiresAt: { gt: clock.now() } };
}

export function findInvitation(ctx: RequestContext, token: string): Promise<Invitation | null> {
  const where = { ...redeemable(ctx, token), tenant: { deletedAt: null } };
  return withSystem(ctx.db, (tx) => tx.invitation.findUnique({ where }));
}

export function findPasswordReset(ctx: RequestContext, token: string): Promise<PasswordReset | null> {
  const where = { ...redeemable(ctx, token), member: { tenant: { deletedAt: null } } };
  return withSystem(ctx.db, (tx) => tx.passwordReset.findUnique({ where }));
}
