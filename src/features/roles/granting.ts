/** What every route to a permission shares: keys, invitations, grants and the editing of roles. */
import { type Grant, tenantIdOf } from '../../access/actor.js';
import { requireUndiminished } from '../../access/revocation.js';
import { grantOf, roleNames } from '../../access/roles.js';
import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import { matching } from '../arguments.js';
import type { RequestContext } from '../context.js';

/**
 * A transaction that changes who holds what. A tenant's take turns, so what one has checked (that an admin remains,
 * that a role exists or is unused, that its caller has lost nothing) still holds when it commits.
 */
export function changeAccess<T>(ctx: RequestContext, work: (tx: Transaction) => Promise<T>): Promise<T> {
  const lock = `access:${tenantIdOf(ctx.actor)}`;
  return ctx.transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${lock}, 0))`;
    // Whoever is signing in has no credential to check, and holds nothing.
    if (ctx.actor.grants.length > 0) await requireUndiminished(tx, ctx);
    return work(tx);
  });
}

/** What a built-in or custom role would give there. */
export async function resolveGrant(
  tx: Transaction,
  { role, workspaceId }: Pick<Grant, 'role' | 'workspaceId'>,
  path = 'role',
): Promise<Grant> {
  if (roleNames.includes(role)) return grantOf(role, workspaceId);
  const custom = await tx.role.findFirst({ where: { name: matching(role) } });
  if (custom) return grantOf(role, workspaceId, custom.permissions);
  throw new UserError('INPUT_INVALID', `\`${path}\` must be one of ${roleNames.join(', ')}, or a custom role.`, path);
}

const remedies = {
  key: 'a member, or a key that never expires,',
  member: 'another member',
  provider: 'a member with a password, or a key that never expires,',
};

/**
 * Call after a key, a member or the provider may have taken an admin with it. Only what cannot lapse counts as another: not
 * a key that expires, a grant that the provider may withdraw, or a member with no way to sign in. The secret of a key may
 * be long lost, so the last member gives way to one only if that key itself is asking.
 */
export async function requireAnotherAdmin(
  { actor }: RequestContext,
  tx: Transaction,
  lost: keyof typeof remedies,
  path: string,
): Promise<void> {
  const admin = { role: 'admin', workspaceId: null };
  const member = { OR: [{ passwordHash: { not: null } }, { oidcSubject: { not: null } }] };
  if (await tx.memberGrant.findFirst({ where: { ...admin, source: 'MANUAL', member } })) return;
  const lasting = { ...admin, revokedAt: null, expiresAt: null };
  if (await tx.apiKey.findFirst({ where: lost === 'member' ? { ...lasting, id: actor.id } : lasting })) return;

  const message = `This would leave the tenant no admin. Give ${remedies[lost]} the role "admin" first.`;
  throw new UserError('LAST_ADMIN', message, path);
}

export function isTenantAdmin({ role, workspaceId }: Pick<Grant, 'role' | 'workspaceId'>): boolean {
  return role === 'admin' && workspaceId === null;
}
