/**
 * What the operator allows each tenant, and what each has used.
 *
 * - A process keeps the settings, and is notified when they change. All that is counted against them is in the database.
 * - A model call is admitted before it is sent, and its usage is booked to the tenant that made it, whoever owns the model.
 */
import { type Clock, dayOf } from '../base/clock.js';
import type { Logger } from '../base/log.js';
import type { Database, Run } from '../db/database.js';
import { budgetsOf, requireBudgetLeft } from './budget.js';
import { takeCalls } from './call-rate.js';
import { watchSettings } from './settings.js';
import { UsageBook } from './usage-book.js';

type Usage = Pick<Run, 'inputTokens' | 'outputTokens' | 'costUsd'>;

/** Admits so many calls to a model, or throws a `StepError`. It gives the function that books what each one used. */
export type Meter = (model: string, calls: number) => Promise<(usage: Usage) => void>;

export type Quotas = Awaited<ReturnType<typeof openQuotas>>;

export async function openQuotas({ db, clock, log }: { db: Database; clock: Clock; log: Logger }) {
  const settings = await watchSettings(db);
  const book = new UsageBook(db, log);

  function meterFor(tenantId: string, run?: Pick<Run, 'workspaceId' | 'workflowId'>): Meter {
    return async (model, calls) => {
      const quotas = await settings.read(tenantId);
      if (!quotas) return () => {};
      const budgets = budgetsOf(quotas, run?.workspaceId);
      const perMinute = quotas.modelCallsPerMinute;

      if (budgets.length > 0) await book.settled(tenantId);
      if (budgets.length > 0 || perMinute !== null) {
        await db.withTenant(tenantId, async (tx) => {
          const now = clock.now();
          for (const budget of budgets) await requireBudgetLeft(tx, budget, now);
          if (perMinute !== null) await takeCalls(tx, tenantId, { calls, perMinute, now });
        });
      }

      const account = { tenantId, workspaceId: run?.workspaceId ?? '', workflowId: run?.workflowId ?? '', model };
      return ({ inputTokens, outputTokens, costUsd }) => {
        const cost = { costUsd: costUsd ?? 0, unpricedCalls: costUsd === null ? 1 : 0 };
        book.add({ ...account, day: dayOf(clock.now()), calls: 1, inputTokens, outputTokens, ...cost });
      };
    };
  }

  return {
    meterFor,
    concurrentRuns: {
      of: async (tenantId: string) => (await settings.read(tenantId))?.concurrentRuns ?? null,
      mayHaveOne: (tenantId: string) => settings.peek(tenantId)?.concurrentRuns !== null,
    },
    /** For the process that changed them, whose next request may come before the notification does. */
    forgetSettings: settings.forget,
    /** Call it after the last model call, and before closing the database. */
    close: () => book.close(),
  };
}
