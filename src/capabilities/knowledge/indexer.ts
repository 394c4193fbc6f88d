/**
 * Keeps the index of each knowledge base in step with its documents.
 *
 * - Every change to a base holds its lock, and commits with a job that means "look at this base again".
 * - A chunk is STAGED, then LIVE, then DEAD, and searches find and count only the live ones. Chunks are written and
 *   removed in small batches, but a document's new chunks take the place of its old ones in one transaction.
 * - A worker's write counts only if the document is at the revision and the chunk that the worker began from.
 */
import type { Limits } from '../../base/limits.js';
import type { Logger } from '../../base/log.js';
import type { Database, Transaction } from '../../db/database.js';
import { withSystem } from '../../db/system.js';
import type { Ports } from '../../nodes/ports.js';
import type { Queue } from '../../queue/queue.js';
import { type BaseKey, type BaseSettings, OPERATOR, type Transact } from './base.js';
import { tendBase } from './indexing/tend-base.js';
import { type NewDocument, putDocuments, removeDocuments, restartDocuments } from './store/documents.js';
import { removeVectors } from './store/vectors.js';

const BASES_AT_ONCE = 4;

/** Whoever calls these holds the base's lock. */
export interface Indexer {
  /** Gives their ids. */
  add(tx: Transaction, base: BaseKey, settings: BaseSettings, documents: NewDocument[], now: Date): Promise<string[]>;
  remove(tx: Transaction, base: BaseKey, documentIds: string[]): Promise<void>;
  /** Indexes everything again if the new settings need it, and gives whether they do. Search by keyword goes on meanwhile. */
  reconfigure(tx: Transaction, base: BaseKey, settings: BaseSettings): Promise<boolean>;
  /** Starts indexing in this process. `stop` leaves what is unfinished to the next worker. */
  work(): { stop(): Promise<void> };
}

interface IndexerOptions {
  db: Database;
  queue: Queue;
  portsFor: (tenantId: string) => Ports;
  limits: Limits;
  log: Logger;
}

export function createIndexer({ db, queue, portsFor, limits, log }: IndexerOptions): Indexer {
  const sendJob = (tx: Transaction, { baseId, tenantId }: BaseKey, startAfter?: Date) =>
    queue.send(tx, 'indexing', { tenantId: tenantId ?? OPERATOR, key: baseId, startAfter });

  async function handle(ownerId: string, baseId: string, signal: AbortSignal): Promise<void> {
    const global = ownerId === OPERATOR;
    const base = { baseId, tenantId: global ? null : ownerId };
    const transact: Transact = (work) => (global ? withSystem(db, work) : db.withTenant(ownerId, work));
    const openPorts = () => portsFor(ownerId);
    const again = await tendBase({ db, base, transact, openPorts, signal, limits, log }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return 'now' as const;
    });
    if (again) await transact((tx) => sendJob(tx, base, again === 'now' ? undefined : again));
  }

  return {
    async add(tx, base, { embeddingModel, chunkSize }, documents, now) {
      await tx.knowledgeIndex.createMany({ data: { ...base, embeddingModel, chunkSize }, skipDuplicates: true });
      await sendJob(tx, base);
      return putDocuments(tx, base, documents, now);
    },
    async remove(tx, base, documentIds) {
      await sendJob(tx, base);
      await removeDocuments(tx, base.baseId, documentIds);
    },
    async reconfigure(tx, base, { embeddingModel, chunkSize }) {
      const { baseId } = base;
      const index = await tx.knowledgeIndex.findUnique({ where: { baseId } });
      if (!index || (index.embeddingModel === embeddingModel && index.chunkSize === chunkSize)) return false;
      const dimensions = index.embeddingModel === embeddingModel ? index.dimensions : null;
      if (index.dimensions && !dimensions) await removeVectors(tx, baseId, index.dimensions);
      await tx.knowledgeIndex.update({ where: { baseId }, data: { embeddingModel, chunkSize, dimensions } });
      const ids = (await tx.document.findMany({ where: { baseId }, select: { id: true } })).map(({ id }) => id);
      await restartDocuments(tx, baseId, ids);
      await sendJob(tx, base);
      return true;
    },
    work() {
      const stopping = new AbortController();
      const consumer = queue.consume(
        'indexing',
        ({ tenantId, key, signal }) => handle(tenantId, key, AbortSignal.any([signal, stopping.signal])),
        { capacity: BASES_AT_ONCE },
      );
      return {
        stop() {
          stopping.abort();
          return consumer.stop();
        },
      };
    },
  };
}
