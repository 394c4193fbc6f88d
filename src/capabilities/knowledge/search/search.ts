import { StepError } from '../../../base/errors.js';
import { type JsonObject, decodeJson, isJsonObject } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import { required } from '../../../base/required.js';
import type { Transaction } from '../../../db/database.js';
import { type Hit, LARGEST_TOP_K, type SearchRequest } from '../../../nodes/ports/knowledge.js';
import type { ModelCallOptions, Models } from '../../../nodes/ports/models.js';
import type { Base, Transact } from '../base.js';
import { selectHidden } from '../store/chunks.js';
import { type PostingList, placeOf, readPostings } from '../store/postings.js';
import { findNearest, requireDimensions } from '../store/vectors.js';
import { describeBadFilter, labelsByKey } from '../text/labels.js';
import { countTerms } from '../text/words.js';
import { type Ranked, fuse, pickBest, scoreBm25 } from './rank.js';

/** How far down each ranking is read for fusion, at least. */
const FUSION_DEPTH = 50;

interface Searcher {
  inSnapshot: Transact;
  /** Those of the base's owner, so that a tenant's model never stands in for the one that a global base names. */
  models: Models;
  limits: Limits;
}

export function findRequestProblem({ query, topK, filter }: SearchRequest, { queryLength }: Limits) {
  const problem = (code: string, key: string, rest: string) => ({ code, key, message: `\`${key}\` ${rest}.` });
  if (query.length > queryLength) {
    return problem('LIMIT_EXCEEDED', 'query', `is past the query length limit of ${queryLength} characters`);
  }
  if (topK < 1 || topK > LARGEST_TOP_K) return problem('INPUT_INVALID', 'topK', `must be from 1 to ${LARGEST_TOP_K}`);
  const badFilter = describeBadFilter(filter);
  return badFilter === undefined ? undefined : problem('INPUT_INVALID', 'filter', badFilter);
}

export async function search(
  { inSnapshot, models, limits }: Searcher,
  { id: baseId, embeddingModel }: Base,
  request: SearchRequest,
  options: ModelCallOptions,
): Promise<Hit[]> {
  const problem = findRequestProblem(request, limits);
  if (problem) throw new StepError(problem.code, problem.message);
  const { query, topK, filter } = request;
  if (query.trim() === '') return [];
  const terms = countTerms(query);
  const conditions = isJsonObject(filter) ? labelsByKey(filter) : [];
  const [vector] = embeddingModel === null ? [] : await models.embed(embeddingModel, [query.toWellFormed()], options);

  // One snapshot, or a number could pass to another chunk between two statements.
  return inSnapshot(async (tx) => {
    tx.defer({ text: 'SET LOCAL jit = off' });
    const index = await tx.knowledgeIndex.findUnique({ where: { baseId } });
    if (!index?.liveChunks) return [];
    const live = new Uint8Array(index.capacity).fill(1);
    for (const number of await selectHidden(tx, baseId)) live[number] = 0;
    const postings = await readPostings(tx, baseId, [...terms.keys(), ...conditions.flat()]);

    const allowed = conditions.reduce((marks, labels) => narrow(marks, labels, postings), live);
    const scores = scoreBm25(terms, postings, { live, chunks: index.liveChunks, words: Number(index.liveWords) });
    // The model may have changed since the query was embedded.
    if (!vector || !index.dimensions || index.embeddingModel !== embeddingModel) {
      return readHits(tx, baseId, pickBest(scores, allowed, topK));
    }

    requireDimensions(required(embeddingModel), vector, index.dimensions);
    const count = Math.max(topK, FUSION_DEPTH);
    const byWords = pickBest(scores, allowed, count).map(({ number }) => number);
    const byMeaning = await findNearest(tx, baseId, { vector, allowed, count });
    return readHits(tx, baseId, fuse([byWords, byMeaning]).slice(0, topK));
  });
}

/** Of the marked chunks, those that have one of these labels. */
function narrow(marks: Uint8Array, labels: string[], postings: Map<string, PostingList>): Uint8Array<ArrayBuffer> {
  const kept = new Uint8Array(marks.length);
  for (const { first, entries } of labels.flatMap((label) => postings.get(label) ?? [])) {
    for (const entry of entries) kept[first + placeOf(entry)] = marks[first + placeOf(entry)] ?? 0;
  }
  return kept;
}

async function readHits(tx: Transaction, baseId: string, ranked: Ranked[]): Promise<Hit[]> {
  type Row = Pick<Hit, 'documentId' | 'documentName' | 'position'> & Record<'text' | 'metadata', Uint8Array>;
  const rows = await tx.$queryRaw<(Row & { number: number })[]>`
    SELECT number, document_id AS "documentId", name AS "documentName", position, chunks.text, live_metadata AS metadata
    FROM chunks JOIN documents ON documents.id = document_id
    WHERE chunks.base_id = ${baseId} AND number = ANY(${ranked.map(({ number }) => number)}::int[])`;
  const byNumber = new Map(rows.map(({ number, ...row }) => [number, row]));
  return ranked.map(({ number, score }) => {
    const { text, metadata, ...source } = required(byNumber.get(number));
    return { ...source, text: decodeJson<string>(text), metadata: decodeJson<JsonObject>(metadata), score };
  });
}
