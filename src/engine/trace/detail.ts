import type { Transaction } from '../../db/database.js';
import type { Failure } from '../../compiler/failure.js';

/** Those of the runs that still have their details. The run at the top of a family speaks for all of it. */
export async function selectFull(tx: Transaction, runIds: readonly string[]): Promise<Set<string>> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM runs WHERE id = ANY(${[...new Set(runIds)]}::text[])
      AND coalesce((SELECT top.retention FROM runs top WHERE top.id = runs.root_id), retention) = 'FULL'`;
  return new Set(rows.map(({ id }) => id));
}

/**
 * Reads the details of the items whose runs still have them, and gives undefined for the others. Erasing may begin
 * in the middle of a read, and take the very values that masking looks for, so a read counts only if it had not.
 */
export async function readIfFull<Item, Details>(
  tx: Transaction,
  items: readonly Item[],
  runIdOf: (item: Item) => string,
  read: (items: Item[]) => Promise<Details[]>,
): Promise<(Details | undefined)[]> {
  let full = await selectFull(tx, items.map(runIdOf));
  while (full.size > 0) {
    const before = full;
    const kept = items.filter((item) => before.has(runIdOf(item)));
    const reading = read(kept);
    await Promise.allSettled([reading]);
    // If the read's own statement failed, so does this one, and the first error is the one to tell.
    full = await selectFull(tx, [...before]).catch((error: unknown) => reading.then(() => Promise.reject(error)));
    if (full.size < before.size) continue;
    const details = await reading;
    const byItem = new Map(kept.map((item, index) => [item, details[index]]));
    return items.map((item) => byItem.get(item));
  }
  return items.map(() => undefined);
}

/** What a summary still says of an error. */
export function summaryFailure(code: string | null, nodeId: string | null): Failure | null {
  if (code === null) return null;
  return { code, message: 'The message has been deleted with the details of this run.', hint: null, nodeId };
}
