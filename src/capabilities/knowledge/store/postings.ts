/**
 * The inverted index. A row lists the chunks that hold one term, within one block of 1,024 chunk numbers. So the
 * commonest word among 100,000 chunks is 98 rows, and changing a chunk rewrites at most 4 KB for each of its terms.
 * Rows are found by equality on their key alone, which is leakproof, and so can use the index under row-level security.
 *
 * An entry is 32 bits, little-endian: the chunk's place in the block (10), how often it has the term (11), and its
 * length in words (11). That is all that BM25 needs. It is a stored format.
 */
import { ensure } from '../../../base/ensure.js';
import type { Transaction } from '../../../db/database.js';
import type { BaseKey } from '../base.js';

export const BLOCK_SIZE = 1024;
const LARGEST_COUNT = 2047;
const ENTRY_BYTES = 4;

/** Calls `visit` for each chunk that holds one term. */
export type PostingList = (visit: (chunk: number, count: number, words: number) => void) => void;

interface Row {
  term: string;
  block: number;
  entries: Buffer;
}

const blockOf = (chunk: number) => Math.floor(chunk / BLOCK_SIZE);
const placeOf = (entry: number) => entry >>> 22;

export async function readPostings(
  tx: Transaction,
  baseId: string,
  terms: string[],
): Promise<Map<string, PostingList>> {
  // One value for each term, in which every row's entries follow their block and their size.
  const rows = await tx.$queryRaw<{ term: string; packed: string }[]>`
    SELECT term, encode(string_agg(int4send(block) || int4send(length(entries)) || entries, ''), 'base64') AS packed
    FROM postings WHERE base_id = ${baseId} AND term = ANY(${terms}::text[]) GROUP BY term`;
  return new Map(rows.map(({ term, packed }) => [term, unpack(Buffer.from(packed, 'base64'))]));
}

function unpack(packed: Buffer): PostingList {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  return (visit) => {
    for (let at = 0; at < packed.length;) {
      const first = view.getInt32(at) * BLOCK_SIZE;
      const end = at + 8 + view.getInt32(at + 4);
      for (at += 8; at < end; at += ENTRY_BYTES) {
        const entry = view.getInt32(at, true);
        visit(first + placeOf(entry), (entry >>> 11) & LARGEST_COUNT, entry & LARGEST_COUNT);
      }
    }
  };
}

export function addPostings(
  tx: Transaction,
  base: BaseKey,
  chunks: { number: number; words: number; counts: Map<string, number> }[],
): Promise<void> {
  const blocks = new Map<number, Map<string, number[]>>();
  for (const { number, words, counts } of chunks) {
    const byTerm = ensure(blocks, blockOf(number), () => new Map<string, number[]>());
    const shared = ((number % BLOCK_SIZE) << 22) | Math.min(words, LARGEST_COUNT);
    for (const [term, count] of counts)
      ensure(byTerm, term, () => []).push(shared | (Math.min(count, LARGEST_COUNT) << 11));
  }
  const rows = [...blocks].flatMap(([block, byTerm]) =>
    Array.from(byTerm, ([term, entries]) => ({ term, block, entries: encode(entries) })),
  );
  return append(tx, base, rows);
}

/** Takes out the rows that list these chunks, and puts back what else they listed. */
export async function removePostings(
  tx: Transaction,
  base: BaseKey,
  chunks: { number: number; terms: string[] }[],
): Promise<void> {
  for (const block of new Set(chunks.map(({ number }) => blockOf(number)))) {
    const removed = chunks.filter(({ number }) => blockOf(number) === block);
    const places = new Set(removed.map(({ number }) => number % BLOCK_SIZE));
    const terms = [...new Set(removed.flatMap((chunk) => chunk.terms))];
    const rows = await tx.$queryRaw<{ term: string; entries: string }[]>`
      DELETE FROM postings WHERE base_id = ${base.baseId} AND term = ANY(${terms}::text[]) AND block = ${block}
      RETURNING term, encode(entries, 'base64') AS entries`;
    const rest = rows.flatMap(({ term, entries }) => {
      const kept = decode(Buffer.from(entries, 'base64')).filter((entry) => !places.has(placeOf(entry)));
      return kept.length > 0 ? [{ term, block, entries: encode(kept) }] : [];
    });
    await append(tx, base, rest);
  }
}

async function append(tx: Transaction, { baseId, tenantId }: BaseKey, rows: Row[]): Promise<void> {
  const json = JSON.stringify(rows.map((row) => ({ ...row, entries: row.entries.toString('base64') })));
  await tx.$executeRaw`
    INSERT INTO postings (base_id, tenant_id, term, block, entries)
    SELECT ${baseId}, ${tenantId}, term, block, decode(entries, 'base64')
    FROM json_to_recordset(${json}::json) AS given (term text, block int, entries text)
    ON CONFLICT (base_id, term, block) DO UPDATE SET entries = postings.entries || excluded.entries`;
}

function encode(entries: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(entries.length * ENTRY_BYTES);
  entries.forEach((entry, index) => bytes.writeInt32LE(entry, index * ENTRY_BYTES));
  return bytes;
}

function decode(bytes: Buffer): number[] {
  return Array.from({ length: bytes.length / ENTRY_BYTES }, (_, index) => bytes.readInt32LE(index * ENTRY_BYTES));
}
