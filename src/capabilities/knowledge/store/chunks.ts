/** The statements on chunks. Whoever changes them holds the base's lock. */
import { encodeJson } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { Transaction } from '../../../db/database.js';
import type { BaseKey } from '../base.js';
import { addPostings, removePostings } from './postings.js';

/** Few enough that a transaction is short, and that the embedded database keeps the event loop only for a moment. */
export const CHUNKS_AT_ONCE = 32;

export interface NewChunk {
  position: number;
  text: string;
  words: number;
  /** Of its terms and its labels. */
  counts: Map<string, number>;
}

/** Stores chunks that searches do not find yet, and gives their numbers. */
export async function stageChunks(
  tx: Transaction,
  base: BaseKey,
  documentId: string,
  chunks: NewChunk[],
): Promise<number[]> {
  const numbers = await takeNumbers(tx, base, chunks.length);
  const numbered = chunks.map((chunk, index) => ({ ...chunk, number: required(numbers[index]) }));
  const data = numbered.map(({ text, counts, ...chunk }) => ({
    ...base,
    ...chunk,
    documentId,
    state: 'STAGED',
    text: encodeJson(text),
    terms: [...counts.keys()],
  }));
  await tx.chunk.createMany({ data });
  await addPostings(tx, base, numbered);
  return numbers;
}

/** Numbers are used again, so that blocks stay full however often documents are replaced. */
async function takeNumbers(tx: Transaction, { baseId }: BaseKey, count: number): Promise<number[]> {
  const vacant = await tx.$queryRaw<{ number: number }[]>`
    DELETE FROM vacancies WHERE base_id = ${baseId}
      AND number = ANY(ARRAY(SELECT number FROM vacancies WHERE base_id = ${baseId} ORDER BY number LIMIT ${count}))
    RETURNING number`;
  const added = count - vacant.length;
  const [{ capacity }] = await tx.$queryRaw<[{ capacity: number }]>`
    UPDATE knowledge_indexes SET capacity = capacity + ${added} WHERE base_id = ${baseId} RETURNING capacity`;
  const fresh = Array.from({ length: added }, (_, index) => capacity - added + index);
  return [...vacant.map(({ number }) => number), ...fresh];
}

/** Changes the state of these documents' chunks, and keeps the totals of the live ones. */
export async function moveChunks(
  tx: Transaction,
  baseId: string,
  documentIds: string[],
  { from, to }: { from: 'STAGED' | 'LIVE'; to: 'LIVE' | 'DEAD' },
): Promise<void> {
  const sign = Number(to === 'LIVE') - Number(from === 'LIVE');
  await tx.$executeRaw`
    WITH moved AS (
      UPDATE chunks SET state = ${to} WHERE document_id = ANY(${documentIds}::text[]) AND state = ${from} RETURNING words
    )
    UPDATE knowledge_indexes
    SET live_chunks = live_chunks + ${sign}::int * total.chunks, live_words = live_words + ${sign}::int * total.words
    FROM (SELECT count(*) AS chunks, sum(words) AS words FROM moved) total
    WHERE base_id = ${baseId} AND total.chunks > 0`;
}

/** Removes some dead chunks, with their postings and vectors. Says whether there were any. */
export async function purgeChunks(tx: Transaction, base: BaseKey): Promise<boolean> {
  const { baseId } = base;
  const dead = await tx.$queryRaw<{ number: number; terms: string[] }[]>`
    DELETE FROM chunks WHERE base_id = ${baseId}
      AND number = ANY(ARRAY(SELECT number FROM chunks WHERE base_id = ${baseId} AND state = 'DEAD' LIMIT ${CHUNKS_AT_ONCE}))
    RETURNING number, terms`;
  if (dead.length === 0) return false;
  await removePostings(tx, base, dead);
  await tx.vacancy.createMany({ data: dead.map(({ number }) => ({ ...base, number })) });
  return true;
}

/** The chunks that have postings, but that no search may find or count. */
export async function selectHidden(tx: Transaction, baseId: string): Promise<number[]> {
  const [{ numbers }] = await tx.$queryRaw<[{ numbers: number[] }]>`
    SELECT to_json(ARRAY(SELECT number FROM chunks WHERE base_id = ${baseId} AND state IN ('STAGED', 'DEAD'))) AS numbers`;
  return numbers;
}
