import { recordAudit } from '../../access/audit.js';
import type { Tenant, Transaction } from '../../db/database.js';
import { tenantSuspended } from '../../engine/admit.js';
import type { RequestContext } from '../context.js';
import { requireLockedTenant } from './tenants.js';

export function suspendTenant(ctx: RequestContext, { tenantId }: { tenantId: string }): Promise<Tenant> {
  return setSuspended(ctx, tenantId, ctx.clock.now());
}

export function resumeTenant(ctx: RequestContext, { tenantId }: { tenantId: string }): Promise<Tenant> {
  return setSuspended(ctx, tenantId, null);
}

/** A repeat changes nothing, and so records nothing. */
function setSuspended(ctx: RequestContext, id: string, suspendedAt: Date | null): Promise<Tenant> {
  return ctx.transaction(async (tx) => {
    const tenant = await requireLockedTenant(ctx, tx, id, 'suspend');
    if (Boolean(tenant.suspendedAt) === Boolean(suspendedAt)) return tenant;
    await recordAudit(ctx, tx, suspendedAt ? 'tenant.suspended' : 'tenant.resumed', { id, tenantId: id });
    return tx.tenant.update({ where: { id }, data: { suspendedAt } });
  });
}

/** Comes before new work other than a run, which the engine checks itself. The operator has no tenant to suspend. */
export async function requireActiveTenant({ actor: { tenantId: id } }: RequestContext, tx: Transaction): Promise<void> {
  if (id === null) return;
  if ((await tx.tenant.count({ where: { id, suspendedAt: null, deletedAt: null } })) === 0) throw tenantSuspended();
}
