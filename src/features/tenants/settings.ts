import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Tenant, Transaction } from '../../db/database.js';
import type { RequestContext } from '../context.js';

const MOST_TRACE_DAYS = 3650;

interface SettingsInput {
  codeNodesEnabled?: boolean | null;
  fullTraceDays?: number | null;
  summaryTraceDays?: number | null;
}

/** A setting that is left out, or null, stays as it is. */
export function updateTenantSettings(
  ctx: RequestContext,
  { codeNodesEnabled, fullTraceDays, summaryTraceDays }: SettingsInput,
): Promise<Tenant> {
  authorize(ctx.actor, 'edit', 'Tenant');
  const id = required(ctx.actor.tenantId);
  const changes = {
    ...(typeof codeNodesEnabled === 'boolean' && { codeNodesEnabled }),
    ...(typeof fullTraceDays === 'number' && { fullTraceDays: requireDays(fullTraceDays, 'fullTraceDays') }),
    ...(typeof summaryTraceDays === 'number' && {
      summaryTraceDays: requireDays(summaryTraceDays, 'summaryTraceDays'),
    }),
  };

  return ctx.transaction(async (tx) => {
    const tenant = await tx.tenant.update({ where: { id }, data: changes });
    // On the updated row, which is locked, so two changes at once cannot each pass against the other's old value.
    if (tenant.summaryTraceDays < tenant.fullTraceDays) {
      const message = `\`summaryTraceDays\` (${tenant.summaryTraceDays}) cannot be less than \`fullTraceDays\` (${tenant.fullTraceDays}).`;
      throw new UserError(
        'INPUT_INVALID',
        message,
        'summaryTraceDays' in changes ? 'summaryTraceDays' : 'fullTraceDays',
      );
    }
    await recordAudit(ctx, tx, 'tenant.settingsUpdated', { id, tenantId: id }, changes);
    return tenant;
  });
}

function requireDays(days: number, path: string): number {
  if (days >= 1 && days <= MOST_TRACE_DAYS) return days;
  throw new UserError('INPUT_INVALID', `\`${path}\` must be from 1 to ${MOST_TRACE_DAYS}.`, path);
}

/** The settings that node types opt in by. */
export function selectOptIns({ actor }: RequestContext, tx: Transaction): Promise<Record<string, boolean>> {
  return tx.tenant.findUniqueOrThrow({ where: { id: required(actor.tenantId) }, select: { codeNodesEnabled: true } });
}
