/**
 * Deleting a tenant, a workspace or a workflow.
 *
 * - One commit sets `deleted_at` on its row, and from then on no run of it starts.
 * - What it holds then goes in small transactions, each of which may be the last before a crash, or be made twice.
 * - Its own row goes last, so a deletion that is unfinished can always be found, and its name is taken until then.
 * - No table is listed here: the catalogue says which have a tenant, and what depends on what.
 */
import type { Limits } from '../../base/limits.js';
import type { Transaction } from '../../db/database.js';
import { withSystem } from '../../db/system.js';
import type { Chore } from '../../queue/upkeep.js';
import { inBatches } from '../retention/batches.js';
import type { EngineOptions } from '../services.js';
import { type Cascade, deleteDependents } from './cascade.js';
import { selectDependencies } from './catalogue.js';
import { purgeLooseRows, purgeTenant } from './purge-tenant.js';
import { purgeWorkflow } from './purge-workflow.js';

const EVERY_MS = 60_000;
/** How long a request or a call that was under way may take to write its last row. */
const STRAGGLERS_MS = 60 * 60_000;

/** The operator's entry in the audit log, which is all that is left of a tenant. */
export const TENANT_DELETED = 'tenant.deleted';

type Services = Pick<EngineOptions, 'db' | 'clock' | 'log'>;

interface Deletion {
  of: 'tenant' | 'stragglers' | 'workspace' | 'workflow';
  id: string;
  tenantId: string;
}

/** Call it once `deleted_at` is committed. Gives whether all has gone: if not, the chore does the rest. */
export function beginDeletion(services: Services & { limits: Limits }, deletion: Deletion): Promise<boolean> {
  return attempt(services, deletion, AbortSignal.timeout(services.limits.deletionMs));
}

export function deletionChore(services: Services): Chore {
  return {
    name: 'deletion',
    everyMs: EVERY_MS,
    async run(signal) {
      const since = new Date(services.clock.now().getTime() - STRAGGLERS_MS);
      for (const deletion of await withSystem(services.db, (tx) => selectUnderWay(tx, since))) {
        await attempt(services, deletion, signal);
      }
    },
  };
}

function selectUnderWay(tx: Transaction, since: Date): Promise<Deletion[]> {
  return tx.$queryRaw`
    SELECT 'tenant' AS of, id, id AS "tenantId" FROM tenants WHERE deleted_at IS NOT NULL
    UNION ALL SELECT 'workflow', id, tenant_id FROM workflows WHERE deleted_at IS NOT NULL
    UNION ALL SELECT 'workspace', id, tenant_id FROM workspaces WHERE deleted_at IS NOT NULL
    UNION ALL SELECT 'stragglers', target_id, target_id FROM audit_entries
    WHERE tenant_id IS NULL AND action = ${TENANT_DELETED} AND at > ${since}
      AND NOT EXISTS (SELECT FROM tenants WHERE id = target_id)`;
}

async function attempt(services: Services, deletion: Deletion, signal: AbortSignal): Promise<boolean> {
  try {
    await purge(services, deletion, signal);
    return true;
  } catch (error) {
    if (!signal.aborted) services.log.warn({ err: error, ...deletion }, 'A deletion failed, and will be tried again');
    return false;
  }
}

async function purge({ db }: Services, { of, id, tenantId }: Deletion, signal: AbortSignal): Promise<void> {
  const system = inBatches((work) => withSystem(db, work), signal);
  const cascade: Cascade = { batch: system, dependencies: await system(selectDependencies) };
  if (of === 'tenant') return purgeTenant(cascade, id);
  if (of === 'stragglers') return purgeLooseRows(cascade, id);

  const batch = inBatches((work) => db.withTenant(tenantId, work), signal);
  if (of === 'workflow') return purgeWorkflow(db, cascade, batch, { id, tenantId });
  const workflows = await batch((tx) => tx.workflow.findMany({ where: { workspaceId: id }, select: { id: true } }));
  for (const workflow of workflows) await purgeWorkflow(db, cascade, batch, { ...workflow, tenantId });
  await deleteDependents(cascade, 'workspaces', id);
  await batch((tx) => tx.workspace.deleteMany({ where: { id } }));
}
