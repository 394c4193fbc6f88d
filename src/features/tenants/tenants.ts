import { authorize, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import type { Action } from '../../access/permissions.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Prisma, Tenant, Transaction } from '../../db/database.js';
import { containing, matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { issueKey } from '../keys/keys.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

export type { Tenant };

export async function createTenant(
  ctx: RequestContext,
  { slug, name }: { slug: string; name: string },
): Promise<{ tenant: Tenant; adminKey: string }> {
  authorize(ctx.actor, 'create', 'Tenant');
  if (!/^[a-z0-9][a-z0-9_-]{0,62}$/.test(slug)) {
    const rule = 'up to 63 lower-case letters, digits, hyphens and underscores, starting with a letter or digit';
    throw new UserError('INPUT_INVALID', `\`slug\` must be ${rule}.`, 'slug');
  }
  const data = { id: newId('ten'), slug, name: requireName(name, 'name'), createdAt: ctx.clock.now() };

  return ctx.transaction(async (tx) => {
    const [tenant] = await tx.tenant.createManyAndReturn({ data, skipDuplicates: true });
    if (!tenant) throw new UserError('ALREADY_EXISTS', `There is already a tenant "${slug}".`, 'slug');
    const { apiKey, secret } = await issueKey(ctx, tx, {
      tenantId: tenant.id,
      name: 'First admin key',
      role: 'admin',
      workspaceId: null,
    });
    await recordAudit(ctx, tx, 'tenant.created', { id: tenant.id, tenantId: tenant.id }, { slug, apiKeyId: apiKey.id });
    return { tenant, adminKey: secret };
  });
}

const inStatus = {
  ACTIVE: { deletedAt: null, suspendedAt: null },
  SUSPENDED: { deletedAt: null, suspendedAt: { not: null } },
  DELETING: { deletedAt: { not: null } },
} satisfies Record<string, Prisma.TenantWhereInput>;

type Status = keyof typeof inStatus;

export function statusOf({ deletedAt, suspendedAt }: Tenant): Status {
  if (deletedAt) return 'DELETING';
  return suspendedAt ? 'SUSPENDED' : 'ACTIVE';
}

export function listTenants(
  ctx: RequestContext,
  { status, search, ...page }: PageRequest & { status?: Status | null; search?: string | null },
): Promise<Page<Tenant>> {
  const conditions: Prisma.TenantWhereInput[] = [reach(ctx.actor, 'read', 'Tenant')];
  if (status) conditions.push(inStatus[status]);
  if (search) {
    const text = containing(search, 'search');
    conditions.push({ OR: [{ slug: text }, { name: text }] });
  }
  return newestFirst(ctx, page, conditions, (tx, query) => tx.tenant.findMany(query));
}

export function findTenant(ctx: RequestContext, id: string): Promise<Tenant | null> {
  const where = { id: matching(id), AND: reach(ctx.actor, 'see', 'Tenant') };
  return ctx.transaction((tx) => tx.tenant.findFirst({ where }));
}

export function renameTenant(
  ctx: RequestContext,
  { tenantId, name }: { tenantId: string; name: string },
): Promise<Tenant> {
  return ctx.transaction(async (tx) => {
    const { id, name: from } = await requireLockedTenant(ctx, tx, tenantId, 'rename');
    await recordAudit(ctx, tx, 'tenant.renamed', { id, tenantId }, { from, to: requireName(name, 'name') });
    return tx.tenant.update({ where: { id }, data: { name } });
  });
}

/** One that is being deleted can only be deleted again. */
export async function requireLockedTenant(
  ctx: RequestContext,
  tx: Transaction,
  id: string,
  action: Action,
): Promise<Tenant> {
  const where = { id: matching(id), AND: reach(ctx.actor, action, 'Tenant') };
  await tx.$executeRaw`SELECT FROM tenants WHERE id = ANY(${where.id.in}::text[]) FOR NO KEY UPDATE`;
  const tenant = await tx.tenant.findFirst({ where });
  return tenant && (action === 'delete' || !tenant.deletedAt) ? tenant : notFound('tenant', 'tenantId');
}
