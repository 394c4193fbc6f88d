import { recordAudit } from '../../access/audit.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { UserError } from '../../base/errors.js';
import { TENANT_DELETED, beginDeletion } from '../../engine/deletion/deletion.js';
import type { RequestContext } from '../context.js';
import type { Deleted } from './delete-workflow.js';
import { requireLockedTenant } from '../tenants/tenants.js';

/** Its credentials stop with the first commit. Its own audit log goes with it, so the entry is in the operator's. */
export async function deleteTenant(
  ctx: RequestContext,
  { tenantId: id, slug }: { tenantId: string; slug: string },
): Promise<Deleted> {
  await ctx.transaction(async (tx) => {
    const tenant = await requireLockedTenant(ctx, tx, id, 'delete');
    if (slug !== tenant.slug) {
      throw new UserError('INPUT_INVALID', "`slug` is not this tenant's slug, so nothing was deleted.", 'slug');
    }
    if (tenant.deletedAt) return;
    await tx.tenant.update({ where: { id }, data: { deletedAt: ctx.clock.now() } });
    await recordAudit(ctx, tx, TENANT_DELETED, { id, tenantId: null }, { slug, name: tenant.name });
    recheckSubscriptions(tx, id);
  });
  return { deletedId: id, finished: await beginDeletion(ctx, { of: 'tenant', id, tenantId: id }) };
}
