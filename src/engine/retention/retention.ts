/**
 * What is kept of a run, and for how long. A run and the child runs below it are a family, which ages from its last
 * finish and goes together: masking needs all of it, and its members share their files.
 *
 *     FULL ─► ERASING ─► SUMMARY ─► DELETING ─► gone
 *
 * The stage is on the row of the run at the top. Readers show no details once it has left FULL, so the rest can take
 * many small transactions, each of which may be the last before a crash, or be made twice by two workers.
 */
import type { Tenant } from '../../db/database.js';
import { withSystem } from '../../db/system.js';
import type { Chore } from '../../queue/upkeep.js';
import type { EngineOptions } from '../services.js';
import { type Batch, deleteRows, inBatches } from './batches.js';
import { collectFiles } from './collect.js';
import { deleteIdleConversations } from './conversations.js';
import { eraseRuns } from './erase.js';
import { childrenOf, familiesAt, markDue } from './families.js';
import { collectPrograms } from './programs.js';
import { tablesThatAre } from './tables.js';

const EVERY_MS = 10 * 60_000;
const DAY_MS = 24 * 60 * 60_000;
const UNUSED_UPLOAD_DAYS = 1;
const TENANTS_AT_ONCE = 500;

type Services = Pick<EngineOptions, 'db' | 'clock' | 'log'>;

export function retentionChore(services: Services): Chore {
  const { db, log } = services;
  return {
    name: 'retention',
    everyMs: EVERY_MS,
    async run(signal) {
      for (let after: string | undefined = ''; after !== undefined;) {
        const where = { id: { gt: after }, deletedAt: null };
        const tenants: Tenant[] = await withSystem(db, (tx) =>
          tx.tenant.findMany({ where, orderBy: { id: 'asc' }, take: TENANTS_AT_ONCE }),
        );
        for (const tenant of tenants) {
          try {
            await applyRetention(services, tenant, signal);
          } catch (error) {
            if (signal.aborted) return;
            log.warn({ err: error, tenantId: tenant.id }, 'Retention failed for a tenant, and will be tried again');
          }
        }
        after = tenants[TENANTS_AT_ONCE - 1]?.id;
      }
    },
  };
}

async function applyRetention({ db, clock }: Services, tenant: Tenant, signal: AbortSignal): Promise<void> {
  const daysAgo = (days: number) => new Date(clock.now().getTime() - days * DAY_MS);
  const batch = inBatches((work) => db.withTenant(tenant.id, work), signal);
  const system = inBatches((work) => withSystem(db, work), signal);

  await markDue(batch, 'FULL', 'ERASING', daysAgo(tenant.fullTraceDays));
  for await (const rootIds of familiesAt(batch, 'ERASING')) await eraseFamilies(batch, rootIds);

  await markDue(batch, 'SUMMARY', 'DELETING', daysAgo(tenant.summaryTraceDays));
  let deletedAny = false;
  for await (const rootIds of familiesAt(batch, 'DELETING')) {
    for await (const childIds of childrenOf(batch, rootIds)) await deleteRuns(db, batch, childIds);
    await deleteRuns(db, batch, rootIds);
    deletedAny = true;
  }
  // A draft's run may have been the last to name a deleted workflow as its child.
  if (deletedAny) await collectPrograms(system, tenant.id);

  await deleteIdleConversations(batch, daysAgo(tenant.summaryTraceDays));
  await collectFiles(batch, daysAgo(UNUSED_UPLOAD_DAYS));
}

/** For families that are ERASING. */
export async function eraseFamilies(batch: Batch, rootIds: string[]): Promise<void> {
  for await (const childIds of childrenOf(batch, rootIds)) await eraseRuns(batch, childIds);
  await eraseRuns(batch, rootIds);
  const where = { id: { in: rootIds }, retention: 'ERASING' };
  await batch((tx) => tx.run.updateMany({ where, data: { retention: 'SUMMARY' } }));
}

/** For runs that have been erased. */
export async function deleteRuns(db: Services['db'], batch: Batch, runIds: string[]): Promise<void> {
  // First, so that no cascade makes a large transaction.
  for (const table of tablesThatAre('summarised')) await deleteRows(batch, table, runIds);
  // No tenant may delete a program. That of a draft belongs to its one run.
  await withSystem(
    db,
    (tx) => tx.$executeRaw`
      WITH gone AS (DELETE FROM runs WHERE id = ANY(${runIds}::text[]) RETURNING program_id, version_id)
      DELETE FROM programs WHERE id = ANY(ARRAY(SELECT program_id FROM gone WHERE version_id IS NULL))`,
  );
}
