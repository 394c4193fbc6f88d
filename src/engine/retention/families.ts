import type { Batch } from './batches.js';

const RUNS_AT_ONCE = 100;

type Stage = 'FULL' | 'ERASING' | 'SUMMARY' | 'DELETING';

/** The ids of the top runs at a stage, oldest first, from the index `runs_retention`. */
export async function* familiesAt(batch: Batch, stage: Stage, finishedBy?: Date): AsyncGenerator<string[]> {
  type Root = { id: string; finishedAt: Date };
  for (let last: Root | undefined = { id: '', finishedAt: new Date(0) }; last;) {
    const after: Root = last;
    const roots = await batch(
      (tx) => tx.$queryRaw<Root[]>`
        SELECT id, finished_at AS "finishedAt" FROM runs
        WHERE root_id IS NULL AND retention = ${stage}
          AND finished_at <= ${finishedBy?.toISOString() ?? 'infinity'}::timestamptz
          AND (finished_at, id) > (${after.finishedAt}, ${after.id})
        ORDER BY finished_at, id LIMIT ${RUNS_AT_ONCE}`,
    );
    if (roots.length > 0) yield roots.map(({ id }) => id);
    last = roots[RUNS_AT_ONCE - 1];
  }
}

/** Moves on the families of which every run had finished by then. Only a run that is unfinished can add another. */
export async function markDue(batch: Batch, from: Stage, to: Stage, finishedBy: Date): Promise<void> {
  for await (const rootIds of familiesAt(batch, from, finishedBy)) {
    await batch(
      (tx) => tx.$executeRaw`
        UPDATE runs SET retention = ${to}
        WHERE id = ANY(${rootIds}::text[]) AND retention = ${from} AND NOT EXISTS (
          SELECT FROM runs child
          WHERE child.root_id = runs.id AND (child.finished_at IS NULL OR child.finished_at > ${finishedBy})
        )`,
    );
  }
}

/** The ids of the runs below these, at any depth. */
export async function* childrenOf(batch: Batch, rootIds: string[]): AsyncGenerator<string[]> {
  type Child = { id: string; rootId: string };
  for (let last: Child | undefined = { id: '', rootId: '' }; last;) {
    const after: Child = last;
    const children = await batch(
      (tx) => tx.$queryRaw<Child[]>`
        SELECT id, root_id AS "rootId" FROM runs
        WHERE root_id = ANY(${rootIds}::text[]) AND (root_id, id) > (${after.rootId}, ${after.id})
        ORDER BY root_id, id LIMIT ${RUNS_AT_ONCE}`,
    );
    if (children.length > 0) yield children.map(({ id }) => id);
    last = children[RUNS_AT_ONCE - 1];
  }
}
