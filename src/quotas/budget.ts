import { dayOf } from '../base/clock.js';
import { StepError } from '../base/errors.js';
import type { Transaction } from '../db/database.js';
import type { QuotaSettings } from './settings.js';

export interface Budget extends Pick<QuotaSettings, 'monthlyTokens' | 'monthlyCostUsd'> {
  /** Without one, it is the whole tenant's. */
  workspaceId?: string;
}

/** The budgets that a call from this workspace, or from none, has to keep within. */
export function budgetsOf(settings: QuotaSettings, workspaceId: string | undefined): Budget[] {
  const own = settings.workspaces.find(({ id }) => id === workspaceId);
  return [settings, ...(own ? [{ ...own, workspaceId }] : [])].filter(
    ({ monthlyTokens, monthlyCostUsd }) => monthlyTokens !== null || monthlyCostUsd !== null,
  );
}

/** What a call will use is not known beforehand, so it is allowed as long as anything is left. */
export async function requireBudgetLeft(tx: Transaction, budget: Budget, now: Date): Promise<void> {
  const { workspaceId, monthlyTokens, monthlyCostUsd } = budget;
  const firstOfMonth = (ahead: number) => dayOf(new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + ahead)));
  const { _sum: used } = await tx.dailyUsage.aggregate({
    where: { workspaceId, day: { gte: firstOfMonth(0), lt: firstOfMonth(1) } },
    _sum: { inputTokens: true, outputTokens: true, costUsd: true },
  });

  function refuse(amount: string, setting: string): never {
    const owner = workspaceId === undefined ? 'tenant' : 'workspace';
    const message = `The ${owner} has used up its monthly budget of ${amount}, so no model is called until ${firstOfMonth(1)} (UTC).`;
    const hint = `Ask the operator to raise ${setting}.`;
    throw new StepError('BUDGET_EXCEEDED', message, { hint, final: true, unsent: true });
  }

  const tokens = (used.inputTokens ?? 0) + (used.outputTokens ?? 0);
  if (monthlyTokens !== null && tokens >= monthlyTokens) refuse(`${monthlyTokens} tokens`, 'monthlyTokens');
  if (monthlyCostUsd !== null && (used.costUsd ?? 0) >= monthlyCostUsd) refuse(`$${monthlyCostUsd}`, 'monthlyCostUsd');
}
