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
