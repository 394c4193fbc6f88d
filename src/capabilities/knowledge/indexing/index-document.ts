import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { StepError } from '../../../base/errors.js';
import { type JsonObject, decodeJson, encodeJson } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import { withinTime } from '../../../base/within-time.js';
import type { Database, Document, Transaction } from '../../../db/database.js';
import type { Ports } from '../../../nodes/ports.js';
import { type BaseKey, type BaseSettings, type Transact, lockBase } from '../base.js';
import { CHUNKS_AT_ONCE, type NewChunk, moveChunks, stageChunks } from '../store/chunks.js';
import { createVectorTable } from '../store/pgvector.js';
import { addVectors, requireDimensions } from '../store/vectors.js';
import { labelsByKey } from '../text/labels.js';
import { split } from '../text/split.js';
import { countTerms } from '../text/words.js';

const CALL_TIMEOUT_MS = 120_000;

export interface Indexing {
  db: Database;
  base: BaseKey;
  transact: Transact;
  /** The base's owner's. */
  ports: Ports;
  /** Aborts when the process stops or loses the job. */
  signal: AbortSignal;
}

/** Goes on from the last batch that was stored. It stops early if the document is replaced or deleted meanwhile. */
export async function indexDocument(indexing: Indexing, document: Document, settings: BaseSettings): Promise<void> {
  const { base, signal } = indexing;
  const { id, metadata } = document;
  const text = document.text ? decodeJson<string>(document.text) : await readFile(indexing, document);
  const texts = [...split(text, settings.chunkSize)];
  if (texts.length === 0) throw new StepError('INPUT_INVALID', 'The document has no text.');
  const labels = labelsByKey(decodeJson<JsonObject>(metadata)).flat();

  for (let from = document.indexedChunks; from < texts.length; from += CHUNKS_AT_ONCE) {
    await yieldToEventLoop();
    signal.throwIfAborted();
    const batch = texts.slice(from, from + CHUNKS_AT_ONCE);
    const storeVectors = await embed(indexing, settings, batch, `${id}-${document.revision}-${from}`);
    const chunks = batch.map((chunk, index) => analyse(chunk, from + index, labels));
    const progress = { indexedChunks: from + batch.length, totalChunks: texts.length, failures: 0, failure: null };

    const stored = await ifUnchanged(indexing, { ...document, indexedChunks: from }, async (tx) => {
      const numbers = await stageChunks(tx, base, id, chunks);
      await storeVectors?.(tx, numbers);
      const done = progress.indexedChunks === texts.length;
      const data = done ? { ...progress, status: 'INDEXED', liveMetadata: metadata } : progress;
      await tx.document.updateMany({ where: { id }, data });
      if (!done) return;
      await moveChunks(tx, base.baseId, [id], { from: 'LIVE', to: 'DEAD' });
      await moveChunks(tx, base.baseId, [id], { from: 'STAGED', to: 'LIVE' });
    });
    if (!stored) return;
  }
}

/** The fence on every write of a worker, which is what makes a job safe to repeat. Says whether `work` was done. */
export function ifUnchanged(
  { base, transact }: Indexing,
  { id, revision, indexedChunks }: { id: string; revision: number; indexedChunks?: number },
  work: (tx: Transaction) => Promise<unknown>,
): Promise<boolean> {
  return transact(async (tx) => {
    await lockBase(tx, base.baseId);
    if ((await tx.document.count({ where: { id, revision, indexedChunks, status: 'PENDING' } })) === 0) return false;
    await work(tx);
    return true;
  });
}

/** The text is kept, so that indexing it again needs the file no more. */
async function readFile(indexing: Indexing, document: Document): Promise<string> {
  const { id, fileId } = document;
  const text = await inTime(indexing, (signal) => indexing.ports.files.text(required(fileId), { signal }));
  await ifUnchanged(indexing, document, (tx) =>
    tx.document.updateMany({ where: { id }, data: { text: encodeJson(text), fileId: null } }),
  );
  return text;
}

/** Calls the model now, outside any transaction, and gives the function that stores what it said. */
async function embed(indexing: Indexing, { embeddingModel }: BaseSettings, texts: string[], idempotencyKey: string) {
  if (embeddingModel === null) return undefined;
  const { db, base, ports } = indexing;
  const wellFormed = texts.map((text) => text.toWellFormed());
  const vectors = await inTime(indexing, (signal) =>
    ports.models.embed(embeddingModel, wellFormed, { signal, idempotencyKey, onUsage() {} }),
  );
  const first = required(vectors[0]);
  await createVectorTable(db, first.length);

  return async (tx: Transaction, numbers: number[]) => {
    const where = { baseId: base.baseId };
    const { dimensions } = await tx.knowledgeIndex.findUniqueOrThrow({ where });
    if (dimensions) requireDimensions(embeddingModel, first, dimensions);
    else await tx.knowledgeIndex.update({ where, data: { dimensions: first.length } });
    await addVectors(tx, base, first.length, { numbers, vectors });
  };
}

function analyse(text: string, position: number, labels: string[]): NewChunk {
  const counts = countTerms(text);
  const words = [...counts.values()].reduce((sum, count) => sum + count, 0);
  for (const label of labels) counts.set(label, 1);
  return { position, text, words, counts };
}

function inTime<T>({ signal }: Indexing, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withinTime(CALL_TIMEOUT_MS, (late) => call(AbortSignal.any([signal, late])));
}
