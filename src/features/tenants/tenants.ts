import { authorize, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Tenant } from '../../db/database.js';
import { requireName } from '../arguments.js';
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

export function listTenants(ctx: RequestContext, page: PageRequest): Promise<Page<Tenant>> {
  return newestFirst(ctx, page, [reach(ctx.actor, 'read', 'Tenant')], (tx, query) => tx.tenant.findMany(query));
}
