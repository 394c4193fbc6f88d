import { Prisma } from '../../db/database.js';
import type { Batch } from '../retention/batches.js';
import type { Dependency } from './catalogue.js';

/** Few enough for rows of megabytes. */
const ROWS_AT_ONCE = 250;

export interface Cascade {
  batch: Batch;
  dependencies: Dependency[];
}

/**
 * Does what `ON DELETE CASCADE` would, from the leaves up and in small transactions. Each leaves the foreign keys
 * whole, so it can stop anywhere and begin again, and it finds rows by the indexes on those keys.
 */
export async function deleteWithDependents(cascade: Cascade, table: string, condition: Prisma.Sql): Promise<void> {
  const { batch, dependencies } = cascade;
  const below = dependencies.filter(({ parent }) => parent === table);
  if (below.length === 0) return deleteLeaves(batch, table, condition);

  const key = [...new Set(below.flatMap(({ parentColumns }) => parentColumns))];
  const identity = below[0]?.parentColumns ?? key;
  // Without the keys that led here, so that a cycle ends. The database itself cascades along those.
  const deeper = { batch, dependencies: dependencies.filter(({ parent }) => parent !== table) };
  for (;;) {
    const [{ rows }] = await batch(
      (tx) => tx.$queryRaw<[{ rows: string | null }]>`
        SELECT json_agg(chosen)::text AS rows
        FROM (SELECT ${listOf(key)} FROM ${Prisma.raw(table)} WHERE ${condition} LIMIT ${ROWS_AT_ONCE}) chosen`,
    );
    if (rows === null) return;
    const among = (columns: string[], parentColumns: string[]) => Prisma.sql`(${listOf(columns)}) IN (
      SELECT ${listOf(parentColumns)} FROM json_populate_recordset(NULL::${Prisma.raw(table)}, ${rows}::text::json))`;

    for (const child of below)
      await deleteWithDependents(deeper, child.table, among(child.columns, child.parentColumns));
    await batch((tx) => tx.$executeRaw`DELETE FROM ${Prisma.raw(table)} WHERE ${among(identity, identity)}`);
  }
}

/** Everything below the row with this id, which stays. */
export async function deleteDependents(cascade: Cascade, parent: string, id: string): Promise<void> {
  for (const { table, columns } of cascade.dependencies.filter((dependency) => dependency.parent === parent)) {
    await deleteWithDependents(cascade, table, Prisma.sql`${listOf(columns)} = ${id}`);
  }
}

export async function deleteLeaves(batch: Batch, table: string, condition: Prisma.Sql): Promise<void> {
  const name = Prisma.raw(table);
  // It counts the rows chosen, not those deleted: someone else may have changed some of them first.
  for (let found = 1; found > 0;) {
    [{ found }] = await batch(
      (tx) => tx.$queryRaw<[{ found: number }]>`
        WITH chosen AS (
          SELECT ctid FROM ${name} WHERE ${condition} LIMIT ${ROWS_AT_ONCE}
        ), deleted AS (
          DELETE FROM ${name} WHERE ctid = ANY(ARRAY(SELECT ctid FROM chosen))
        )
        SELECT count(*)::int AS found FROM chosen`,
    );
  }
}

function listOf(columns: string[]): Prisma.Sql {
  return Prisma.raw(columns.join(', '));
}
