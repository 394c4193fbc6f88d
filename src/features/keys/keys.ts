import { authorize, reach } from '../../access/ability.js';
import { requireHolding, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { selectGrants } from '../../access/holders.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { ApiKey, Prisma, Transaction } from '../../db/database.js';
import { matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { changeAccess, isTenantAdmin, requireAnotherAdmin, resolveGrant } from '../roles/granting.js';
import { requireWorkspace } from '../workspaces/workspaces.js';

export type { ApiKey };

interface IssuedKey {
  apiKey: ApiKey;
  secret: string;
}

interface KeyInput {
  name: string;
  role: string;
  workspaceId?: string | null;
  expiresAt?: Date | null;
}

interface KeyFilter {
  working?: boolean | null;
  role?: string | null;
  workspaceId?: string | null;
  createdBy?: string | null;
}

export async function createApiKey(
  ctx: RequestContext,
  { name, role, workspaceId = null, expiresAt = null }: KeyInput,
): Promise<IssuedKey> {
  authorize(ctx.actor, 'create', 'ApiKey');
  requireName(name, 'name');
  requireFutureExpiry(ctx, expiresAt);

  return changeAccess(ctx, async (tx) => {
    const grant = await resolveGrant(tx, { role, workspaceId });
    if (workspaceId !== null) await requireWorkspace(ctx, tx, workspaceId);
    authorize(ctx.actor, 'create', 'ApiKey', { workspaceId });
    requireHolding(ctx.actor, grant);
    const issued = await issueKey(ctx, tx, { tenantId: tenantIdOf(ctx.actor), name, role, workspaceId, expiresAt });
    const details = { name, role, workspaceId, ...(expiresAt && { expiresAt: expiresAt.toISOString() }) };
    await recordAudit(ctx, tx, 'apiKey.created', issued.apiKey, details);
    return issued;
  });
}

export function requireFutureExpiry({ clock }: RequestContext, expiresAt: Date | null): void {
  if (expiresAt && expiresAt <= clock.now()) {
    throw new UserError('INPUT_INVALID', '`expiresAt` must be in the future.', 'expiresAt');
  }
}

/** Stores a key for a caller that has done the authorising. */
export async function issueKey(
  { actor, clock }: RequestContext,
  tx: Transaction,
  key: KeyInput & { tenantId: string },
): Promise<IssuedKey> {
  const { secret, secretHash } = newSecret('key');
  const data = { ...key, id: newId('key'), secretHash, createdBy: actor.id, createdAt: clock.now() };
  return { apiKey: await tx.apiKey.create({ data }), secret };
}

export function listApiKeys(
  ctx: RequestContext,
  { working, role, workspaceId, createdBy, ...page }: PageRequest & KeyFilter,
): Promise<Page<ApiKey>> {
  const now = ctx.clock.now();
  const conditions: Prisma.ApiKeyWhereInput[] = [reach(ctx.actor, 'read', 'ApiKey')];
  if (working === true) conditions.push({ revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] });
  if (working === false) conditions.push({ OR: [{ revokedAt: { not: null } }, { expiresAt: { lte: now } }] });
  if (role) conditions.push({ role: matching(role) });
  if (workspaceId) conditions.push({ workspaceId: matching(workspaceId) });
  if (createdBy) conditions.push({ createdBy: matching(createdBy) });
  return newestFirst(ctx, page, conditions, (tx, query) => tx.apiKey.findMany(query));
}

export function revokeApiKey(ctx: RequestContext, { apiKeyId }: { apiKeyId: string }): Promise<ApiKey> {
  const where = { id: matching(apiKeyId), AND: reach(ctx.actor, 'revoke', 'ApiKey') };
  return changeAccess(ctx, async (tx) => {
    const key = (await tx.apiKey.findFirst({ where })) ?? notFound('key', 'apiKeyId');
    if (key.revokedAt) return key;
    for (const grant of await selectGrants(tx, key.id, ctx.clock.now())) requireHolding(ctx.actor, grant, 'take away');

    const revoked = await tx.apiKey.update({ where: { id: key.id }, data: { revokedAt: ctx.clock.now() } });
    if (isTenantAdmin(key)) await requireAnotherAdmin(ctx, tx, 'key', 'apiKeyId');
    await tx.invitation.deleteMany({ where: { invitedBy: key.id } });
    await recordAudit(ctx, tx, 'apiKey.revoked', revoked);
    recheckSubscriptions(tx, key.id);
    return revoked;
  });
}
