import { Prisma, type Transaction } from '../../db/database.js';
import { notify } from '../../db/notify.js';
import { type Batch, ROWS_AT_ONCE } from '../retention/batches.js';
import { holderTopic } from '../topics.js';
import { type Cascade, deleteDependents, deleteLeaves, deleteWithDependents } from './cascade.js';
import { selectTenantTables } from './catalogue.js';

const JOBS = 'pgboss.job_common';

/** Removes all that a tenant has, and then the tenant. The cascade sees every tenant. */
export async function purgeTenant(cascade: Cascade, tenantId: string): Promise<void> {
  const { batch } = cascade;
  await deleteLeaves(batch, JOBS, Prisma.sql`group_id = ${tenantId} AND state < 'active'`);
  await stopRuns(batch, tenantId);
  // An indexer loses its lease with its job, and gives up its call.
  await deleteLeaves(batch, JOBS, Prisma.sql`group_id = ${tenantId}`);
  await deleteDependents(cascade, 'tenants', tenantId);
  await purgeLooseRows(cascade, tenantId);
  await batch((tx) => tx.tenant.deleteMany({ where: { id: tenantId } }));
}

/** The rows that no foreign key ties to the tenant, and so the only ones that can still be written once it has gone. */
export async function purgeLooseRows(cascade: Cascade, tenantId: string): Promise<void> {
  const tied = new Set(cascade.dependencies.filter(({ required }) => required).map(({ table }) => table));
  for (const table of await cascade.batch(selectTenantTables)) {
    if (!tied.has(table)) await deleteWithDependents(cascade, table, Prisma.sql`tenant_id = ${tenantId}`);
  }
  await deleteLeaves(cascade.batch, JOBS, Prisma.sql`group_id = ${tenantId}`);
}

/** A run that is still going may start a child meanwhile, so it goes on until it finds none. */
async function stopRuns(batch: Batch, tenantId: string): Promise<void> {
  while (await batch((tx) => stopSomeRuns(tx, tenantId)));
}

/** Nobody will read these runs, so it only raises the epoch, which fences their workers, and has them abort their calls. */
async function stopSomeRuns(tx: Transaction, tenantId: string): Promise<boolean> {
  const chosen = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM runs WHERE tenant_id = ${tenantId} AND finished_at IS NULL LIMIT ${ROWS_AT_ONCE}`;
  const ids = chosen.map(({ id }) => id);
  // A parent is older than its children, so this is the order in which everyone locks runs.
  const locked = await tx.$queryRaw<{ id: string; status: string }[]>`
    SELECT id, status::text FROM runs WHERE id = ANY(${ids}::text[]) ORDER BY id FOR NO KEY UPDATE`;
  await tx.$executeRaw`
    UPDATE runs SET status = 'CANCELLED', finished_at = now(), wake_at = NULL, epoch = epoch + 1
    WHERE id = ANY(${ids}::text[])`;
  for (const { id, status } of locked) if (status === 'RUNNING') notify(tx, holderTopic(id));
  return ids.length > 0;
}
