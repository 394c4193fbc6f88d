import { authorize, may, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { Tenant } from '../../db/database.js';
import { wakeConsumers } from '../../queue/jobs.js';
import { announceQuotas, hasBudget } from '../../quotas/settings.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inGroups } from '../loader.js';

/** No calls a minute would leave no time at which to try again. A budget of 0 is what stops them all. */
const LEAST = { concurrentRuns: 0, modelCallsPerMinute: 1, monthlyTokens: 0, monthlyCostUsd: 0 };

type QuotaName = keyof typeof LEAST;
type Changes = Partial<Record<QuotaName, number | null>>;

/** A quota that is left out stays as it is, and null removes it. With `workspaceId`, the budgets are that workspace's. */
export async function setQuotas(
  ctx: RequestContext,
  { tenantId, workspaceId = null, ...changes }: Changes & { tenantId: string; workspaceId?: string | null },
): Promise<Tenant> {
  authorize(ctx.actor, 'limit', 'Tenant');
  for (const [name, value] of Object.entries(changes) as [QuotaName, number | null][]) {
    if (value !== null && value < LEAST[name]) refuse(name, `must be at least ${LEAST[name]}, or null for no quota`);
    if (workspaceId !== null && (name === 'concurrentRuns' || name === 'modelCallsPerMinute')) {
      refuse(name, 'is for the whole tenant, so it cannot be given together with `workspaceId`');
    }
  }

  const tenant = await ctx.transaction(async (tx) => {
    const found = await tx.tenant.findFirst({ where: { id: matching(tenantId) } });
    if (!found) notFound('tenant', 'tenantId');
    if (workspaceId === null) await tx.tenant.update({ where: { id: tenantId }, data: changes });
    else {
      const where = { id: matching(workspaceId), tenantId };
      if ((await tx.workspace.count({ where })) === 0) notFound('workspace', 'workspaceId');
      await tx.workspace.updateMany({ where, data: changes });
    }
    await recordAudit(ctx, tx, 'tenant.quotaSet', { id: workspaceId ?? tenantId, tenantId }, changes);
    announceQuotas(tx, tenantId);
    wakeConsumers(tx, 'runs');
    return workspaceId === null ? { ...found, ...changes } : found;
  });
  ctx.quotas.forgetSettings(tenantId);
  return tenant;
}

function refuse(path: string, reason: string): never {
  throw new UserError('INPUT_INVALID', `\`${path}\` ${reason}.`, path);
}

/** The operator sees them all, and a tenant's key those of its own workspaces. */
export const loadWorkspaceBudgets = defineLoader(async ({ actor }, tx, tenantIds: string[]) => {
  const visible = may(actor, 'limit', 'Tenant') ? {} : reach(actor, 'see', 'Workspace');
  const workspaces = await tx.workspace.findMany({
    where: { tenantId: { in: tenantIds }, AND: [hasBudget, visible] },
    orderBy: { id: 'asc' },
  });
  const budgets = workspaces.map(({ id, ...workspace }) => ({ ...workspace, workspaceId: id }));
  return inGroups(tenantIds, budgets, ({ tenantId }) => tenantId);
});
