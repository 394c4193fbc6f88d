/**
 * The inverted index. A row lists the chunks that hold one term, within one block of 1,024 chunk numbers. So the
 * commonest word among 100,000 chunks is 98 rows, and changing a chunk rewrites at most 4 KB for each of its terms.
 * Rows are found by equality on their key alone, which is leakproof, and so can use the index under row-level security.
 *
 * An entry is 32 bits, little-endian: the chunk's place in the block (10), how often it has the term (11), and its
 * length in words (11). That is all that BM25 needs. It is a stored format.
 */
import { endianness } from 'node:os';
import { ensure } from '../../../base/ensure.js';
import type { Transaction } from '../../../db/database.js';
import type { BaseKey } from '../base.js';

export const BLOCK_SIZE = 1024;
const LARGEST_COUNT = 2047;
const ENTRY_BYTES = 4;
const BIG_ENDIAN = endianness() === 'BE';

/** The chunks that hold one term. An entry's chunk is `first` plus its place. */
export type PostingList = { first: number; entries: Int32Array }[];

interface Row {
  term: string;
  block: number;
  entries: Buffer;
}

const blockOf = (chunk: number) => Math.floor(chunk / BLOCK_SIZE);
export const placeOf = (entry: number) => entry >>> 22;
export const countOf = (entry: number) => (entry >>> 11) & LARGEST_COUNT;
export const wordsOf = (entry: number) => entry & LARGEST_COUNT;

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
  const list: PostingList = [];
  for (let at = 0; at < packed.length;) {
    const end = at + 8 + packed.readInt32BE(at + 4);
    list.push({ first: packed.readInt32BE(at) * BLOCK_SIZE, entries: decode(packed.subarray(at + 8, end)) });
    at = end;
  }
  return list;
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

function encode(entries: number[] | Int32Array): Buffer {
  const bytes = Buffer.allocUnsafe(entries.length * ENTRY_BYTES);
  entries.forEach((entry, index) => bytes.writeInt32LE(entry, index * ENTRY_BYTES));
  return bytes;
}

/** Makes no copy. A decoded buffer starts at a multiple of 8, so its entries are aligned. */
function decode(bytes: Buffer): Int32Array {
  if (BIG_ENDIAN) bytes.swap32();
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / ENTRY_BYTES);
}
