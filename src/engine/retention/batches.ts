import { setImmediate as nextTurn } from 'node:timers/promises';
import { Prisma, type Transaction } from '../../db/database.js';
import type { RunTable } from './tables.js';

export const ROWS_AT_ONCE = 1000;

/** Runs one short transaction for the tenant, or throws if the turn is over. */
export type Batch = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

export function inBatches(transact: Batch, signal: AbortSignal): Batch {
  return async (work) => {
    // The embedded database's statements never let the event loop turn.
    await nextTurn();
    signal.throwIfAborted();
    return transact(work);
  };
}

/** Deletes the runs' rows in a table, or those of them that meet a condition. */
export async function deleteRows(
  batch: Batch,
  table: RunTable,
  runIds: string[],
  condition = Prisma.sql`true`,
): Promise<void> {
  const name = Prisma.raw(table);
  // It counts the rows chosen, not those deleted: another worker may have got to some of them first.
  for (let found = ROWS_AT_ONCE; found === ROWS_AT_ONCE;) {
    [{ found }] = await batch(
      (tx) => tx.$queryRaw<[{ found: number }]>`
        WITH chosen AS (
          SELECT ctid FROM ${name} WHERE run_id = ANY(${runIds}::text[]) AND ${condition} LIMIT ${ROWS_AT_ONCE}
        ), deleted AS (
          DELETE FROM ${name} WHERE ctid = ANY(ARRAY(SELECT ctid FROM chosen))
        )
        SELECT count(*)::int AS found FROM chosen`,
    );
  }
}
