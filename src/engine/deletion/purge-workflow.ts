import type { Database, Transaction } from '../../db/database.js';
import type { Batch } from '../retention/batches.js';
import { collectPrograms } from '../retention/programs.js';
import { deleteRuns, eraseFamilies } from '../retention/retention.js';
import { type Cascade, deleteDependents } from './cascade.js';

const RUNS_AT_ONCE = 100;

/** The unfinished runs of these workflows, and those in one family with any of their runs. */
export async function selectUnfinished(tx: Transaction, workflowIds: string[], most: number): Promise<string[]> {
  const runs = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM runs going
    WHERE finished_at IS NULL AND (
      workflow_id = ANY(${workflowIds}::text[])
      OR EXISTS (SELECT FROM runs WHERE id = going.root_id AND workflow_id = ANY(${workflowIds}::text[]))
      OR EXISTS (
        SELECT FROM runs WHERE root_id = coalesce(going.root_id, going.id) AND workflow_id = ANY(${workflowIds}::text[])
      )
    ) LIMIT ${most}`;
  return runs.map(({ id }) => id).toSorted();
}

/** Removes a workflow, its runs and the runs below them. The cascade sees every tenant, and the batch only its own. */
export async function purgeWorkflow(
  db: Database,
  cascade: Cascade,
  batch: Batch,
  { id, tenantId }: { id: string; tenantId: string },
): Promise<void> {
  while (await purgeSomeRuns(db, batch, id));
  await deleteDependents(cascade, 'workflows', id);
  await collectPrograms(cascade.batch, tenantId);
  await batch((tx) => tx.workflow.deleteMany({ where: { id } }));
}

async function purgeSomeRuns(db: Database, batch: Batch, workflowId: string): Promise<boolean> {
  const select = { id: true, rootId: true };
  const runs = await batch((tx) => tx.run.findMany({ where: { workflowId }, select, take: RUNS_AT_ONCE }));
  if (runs.length === 0) return false;

  // Whole families, another workflow's too: a caller's trace cannot be masked without the child that it called.
  const id = { in: runs.map((run) => run.rootId ?? run.id) };
  const erasing = await batch((tx) =>
    tx.run.updateManyAndReturn({
      where: { id, retention: { in: ['FULL', 'ERASING'] } },
      data: { retention: 'ERASING' },
      select: { id: true },
    }),
  );
  await eraseFamilies(batch, idsOf(erasing));

  const doomed = await batch((tx) => selectDeepestFirst(tx, idsOf(runs)));
  for (let done = 0; done < doomed.length; done += RUNS_AT_ONCE) {
    await deleteRuns(db, batch, idsOf(doomed.slice(done, done + RUNS_AT_ONCE)));
  }
  return true;
}

/** These runs and all below them, in an order that never leaves a child without its parent. */
function selectDeepestFirst(tx: Transaction, runIds: string[]): Promise<{ id: string }[]> {
  return tx.$queryRaw`
    WITH RECURSIVE below (id, depth) AS (
      SELECT unnest(${runIds}::text[]), 0
      UNION ALL
      SELECT runs.id, depth + 1 FROM below JOIN runs ON runs.parent_id = below.id
    )
    SELECT id FROM below GROUP BY id ORDER BY max(depth) DESC`;
}

function idsOf(rows: { id: string }[]): string[] {
  return rows.map(({ id }) => id);
}
