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
export function announceQuotas(tx: Transaction, tenantId: string): void {
  notify(tx, TOPIC, tenantId);
}

/** Keeps what the operator has set, so that a tenant without quotas costs no query. */
export async function watchSettings(db: Database) {
  const kept = new LRUCache<string, Promise<QuotaSettings | null>>({ max: 10_000, ttl: KEPT_MS });
  const resolved = new WeakMap<object, QuotaSettings | null>();
  const forget = (tenantId?: string) => (tenantId === undefined ? kept.clear() : void kept.delete(tenantId));
  await db.listen(TOPIC, forget);

  /** Null for the operator, who is no tenant. */
  function read(tenantId: string): Promise<QuotaSettings | null> {
    const known = kept.get(tenantId);
    if (known) return known;
    // As the tenant it would wait behind all the tenant's runs, and so would the loop that fetches everyone's jobs.
    const settings = withSystem(db, (tx) => tx.tenant.findUnique({ where: { id: tenantId }, select }));
    kept.set(tenantId, settings);
    settings.then(
      (read) => resolved.set(settings, read),
      () => forget(tenantId),
    );
    return settings;
  }

  /** Undefined unless they have been read. */
  function peek(tenantId: string): QuotaSettings | null | undefined {
    const known = kept.get(tenantId);
    return known && resolved.get(known);
  }

  return { read, peek, forget };
}
