import type { Json } from '../base/json.js';
import { type Packer, unpack } from '../db/blobs.js';
import type { Transaction } from '../db/database.js';

/** Unpacks many columns at once, and gives the way to look each one up. An empty column gives undefined. */
export async function unpackAll(
  tx: Transaction,
  columns: (Uint8Array | null)[],
  source: Pick<Packer, 'unpack'> = { unpack },
): Promise<<Value = Json>(column: Uint8Array | null) => Value | undefined> {
  const stored = columns.filter((column) => column !== null);
  const values = await source.unpack(tx, stored);
  const byColumn = new Map<Uint8Array | null, Json | undefined>(stored.map((column, index) => [column, values[index]]));
  return <Value>(column: Uint8Array | null) => byColumn.get(column) as Value | undefined;
}

/**
 * For more rows than can be decoded in one go, which would starve the heartbeat and have the transaction ended as idle.
 * Gives each slice of them with its lookup, and sends a statement between two slices.
 */
export async function* unpackInSlices<Row>(
  tx: Transaction,
  rows: Row[],
  { size, columnsOf, packer }: { size: number; columnsOf(this: void, row: Row): (Uint8Array | null)[]; packer: Packer },
) {
  for (let from = 0; from < rows.length; from += size) {
    if (from > 0) await tx.$executeRaw`SELECT`;
    const slice = rows.slice(from, from + size);
    yield { slice, valueOf: await unpackAll(tx, slice.flatMap(columnsOf), packer) };
  }
}
