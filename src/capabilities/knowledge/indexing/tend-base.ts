import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { StepError } from '../../../base/errors.js';
import { encodeJson } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import type { Logger } from '../../../base/log.js';
import type { Document, Transaction } from '../../../db/database.js';
import { type BaseKey, lockBase } from '../base.js';
import { moveChunks, purgeChunks } from '../store/chunks.js';
import { type Indexing, ifUnchanged, indexDocument } from './index-document.js';

/** After this long, and between two documents, other bases get a turn. */
const TURN_MS = 5000;
const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export interface Failure {
  code: string;
  message: string;
  hint?: string;
}

interface Tending extends Omit<Indexing, 'ports'> {
  /** Ports keep what they read, so each document gets fresh ones. */
  openPorts(): Indexing['ports'];
  limits: Limits;
  log: Logger;
}

/** One job's work: removes dead chunks and indexes pending documents. Gives when to come back, if work is left. */
export async function tendBase(tending: Tending): Promise<Date | 'now' | undefined> {
  const { base, transact, signal } = tending;
  for (const began = performance.now(); performance.now() - began < TURN_MS; await yieldToEventLoop()) {
    signal.throwIfAborted();
    const next = await transact((tx) => purgeOrPick(tx, base));
    if (next === 'purged') continue;
    if (next === undefined || next instanceof Date) return next;

    const indexing = { ...tending, ports: tending.openPorts() };
    try {
      await indexDocument(indexing, next.document, next.settings);
    } catch (error) {
      signal.throwIfAborted();
      // The document is not at fault, and the next would fare no better.
      if (error instanceof StepError && error.code === 'QUOTA_EXCEEDED') {
        return new Date(Date.now() + (error.options.retryAfterMs ?? 0));
      }
      await recordFailure(indexing, next.document, toStepError(error, tending), tending.limits);
    }
  }
  return 'now';
}

async function purgeOrPick(tx: Transaction, base: BaseKey) {
  const settings = await lockBase(tx, base.baseId);
  if (!settings) return undefined;
  if (await purgeChunks(tx, base)) return 'purged';
  // By the database's clock, which is the one that the queue goes by.
  const [first] = await tx.$queryRaw<{ id: string; dueAt: Date; due: boolean }[]>`
    SELECT id, due_at AS "dueAt", due_at <= now() AS due FROM documents
    WHERE base_id = ${base.baseId} AND status = 'PENDING' ORDER BY due_at, id LIMIT 1`;
  if (!first?.due) return first?.dueAt;
  return { settings, document: await tx.document.findUniqueOrThrow({ where: { id: first.id } }) };
}

/** A fault of our own counts as an attempt too, so that one document cannot hold up its base for ever. */
function toStepError(error: unknown, { base, log }: Tending): StepError {
  if (error instanceof StepError) return error;
  log.error({ err: error, ...base }, 'A document could not be indexed');
  return new StepError('NODE_ERROR', 'Indexing failed within Weft, whose log has the cause.', { retryable: true });
}

async function recordFailure(
  indexing: Indexing,
  { id, revision }: Document,
  { code, message, options: { hint, retryable, retryAfterMs = 0 } }: StepError,
  { indexAttempts }: Limits,
): Promise<void> {
  await ifUnchanged(indexing, { id, revision }, async (tx) => {
    const data = { failures: { increment: 1 }, failure: encodeJson({ code, message, hint } satisfies Failure) };
    const { failures } = await tx.document.update({ where: { id }, data, select: { failures: true } });
    if (retryable && failures < indexAttempts) {
      const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS);
      const delayMs = Math.max(backoffMs, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
      await tx.$executeRaw`UPDATE documents SET due_at = now() + ${delayMs}::int * interval '1 ms' WHERE id = ${id}`;
    } else {
      await tx.document.updateMany({ where: { id }, data: { status: 'FAILED', indexedChunks: 0 } });
      await moveChunks(tx, indexing.base.baseId, [id], { from: 'STAGED', to: 'DEAD' });
    }
  });
}
