/** What every route to a permission shares: keys, invitations, grants and the editing of roles. */
import { type Grant, tenantIdOf } from '../../access/actor.js';
import { grantOf, roleNames } from '../../access/roles.js';
import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import { matching } from '../arguments.js';
import type { RequestContext } from '../context.js';

/**
 * A transaction that changes who holds what. A tenant's take turns, so what one has checked (that an admin remains,
 * that a role exists or is unused) still holds when it commits.
 */
export function changeAccess<T>(ctx: RequestContext, work: (tx: Transaction) => Promise<T>): Promise<T> {
  const lock = `access:${tenantIdOf(ctx.actor)}`;
  return ctx.transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${lock}, 0))`;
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

/**
 * Call after a key or a member has lost `admin` in the whole tenant. Only what cannot lapse counts as another admin: not
 * a key that expires, nor a grant that the provider may withdraw. The secret of a key may be long lost, so the last
 * member gives way to one only if that key itself is asking.
 */
export async function requireAnotherAdmin(
  { actor }: RequestContext,
  tx: Transaction,
  lost: 'key' | 'member',
  path: string,
): Promise<void> {
  const admin = { role: 'admin', workspaceId: null };
  if (await tx.memberGrant.findFirst({ where: { ...admin, source: 'MANUAL' } })) return;
  const lasting = { ...admin, revokedAt: null, expiresAt: null };
  if (await tx.apiKey.findFirst({ where: lost === 'key' ? lasting : { ...lasting, id: actor.id } })) return;

  const remedy = lost === 'key' ? 'a member, or a key that never expires,' : 'another member';
  throw new UserError('LAST_ADMIN', `This is the tenant's last admin. Give ${remedy} the role "admin" first.`, path);
}

export function isTenantAdmin({ role, workspaceId }: Pick<Grant, 'role' | 'workspaceId'>): boolean {
  return role === 'admin' && workspaceId === null;
}
