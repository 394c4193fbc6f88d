import { LRUCache } from 'lru-cache';
import type { Database, Prisma, Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import { withSystem } from '../db/system.js';

const TOPIC = 'quotas';
/** Only matters while a process cannot hear notifications. */
const KEPT_MS = 60_000;

const budget = { monthlyTokens: true, monthlyCostUsd: true } as const;

export const hasBudget = {
  OR: [{ monthlyTokens: { not: null } }, { monthlyCostUsd: { not: null } }],
} satisfies Prisma.WorkspaceWhereInput;

const select = {
  ...budget,
  concurrentRuns: true,
  modelCallsPerMinute: true,
  workspaces: { where: hasBudget, select: { ...budget, id: true } },
} satisfies Prisma.TenantSelect;

export type QuotaSettings = Prisma.TenantGetPayload<{ select: typeof select }>;

/** Makes every process read the tenant's quotas again, once this transaction has committed. */
export function announceQuotas(tx: Transaction, tenantId: string): Promise<void> {
  return notify(tx, TOPIC, tenantId);
}

/** Keeps what the operator has set, so that a tenant without quotas costs no query. */
export async function watchSettings(db: Database) {
  const kept = new LRUCache<string, Promise<QuotaSettings | null>>({ max: 10_000, ttl: KEPT_MS });
  const forget = (tenantId?: string) => (tenantId === undefined ? kept.clear() : void kept.delete(tenantId));
  await db.listen(TOPIC, forget);

  /** Null for the operator, who is no tenant. */
  function read(tenantId: string): Promise<QuotaSettings | null> {
    let settings = kept.get(tenantId);
    if (!settings) {
      // As the tenant it would wait behind all the tenant's runs, and so would the loop that fetches everyone's jobs.
      settings = withSystem(db, (tx) => tx.tenant.findUnique({ where: { id: tenantId }, select }));
      kept.set(tenantId, settings);
      settings.catch(() => forget(tenantId));
    }
    return settings;
  }

  return { read, forget };
}
