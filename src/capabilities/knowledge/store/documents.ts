/** The changes that the API makes to documents. The caller holds the base's lock, and sends its job. */
import { newId } from '../../../base/ids.js';
import type { JsonObject } from '../../../base/json.js';
import type { Transaction } from '../../../db/database.js';
import type { BaseKey } from '../base.js';
import { moveChunks } from './chunks.js';

export interface NewDocument {
  name: string;
  /** One of the two. */
  text: string | null;
  fileId: string | null;
  metadata: JsonObject;
}

/** A document whose name is taken replaces that one. It keeps the id, and the live chunks until it has its own. */
export async function putDocuments(
  tx: Transaction,
  { baseId, tenantId }: BaseKey,
  documents: NewDocument[],
  now: Date,
): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    INSERT INTO documents (id, tenant_id, base_id, name, text, file_id, metadata, updated_at,
      revision, status, indexed_chunks, failures, due_at)
    SELECT id, ${tenantId}, ${baseId}, name, convert_to(text, 'UTF8'), file_id, convert_to(metadata, 'UTF8'), ${now},
      1, 'PENDING', 0, 0, now()
    FROM unnest(
      ${documents.map(() => newId('doc'))}::text[],
      ${documents.map(({ name }) => name)}::text[],
      ${documents.map(({ text }) => (text === null ? null : JSON.stringify(text)))}::text[],
      ${documents.map(({ fileId }) => fileId)}::text[],
      ${documents.map(({ metadata }) => JSON.stringify(metadata))}::text[]
    ) AS given (id, name, text, file_id, metadata)
    ON CONFLICT (base_id, name) DO UPDATE
    SET text = excluded.text, file_id = excluded.file_id, metadata = excluded.metadata, updated_at = excluded.updated_at
    RETURNING id`;
  const ids = rows.map(({ id }) => id);
  await restartDocuments(tx, baseId, ids);
  return ids;
}

/** Has these documents indexed from their beginning. */
export async function restartDocuments(tx: Transaction, baseId: string, ids: string[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE documents SET revision = revision + 1, status = 'PENDING', total_chunks = NULL, indexed_chunks = 0,
      failures = 0, failure = NULL, due_at = now()
    WHERE id = ANY(${ids}::text[])`;
  await moveChunks(tx, baseId, ids, { from: 'STAGED', to: 'DEAD' });
}

/** Searches stop finding them at once. The job removes their chunks. */
export async function removeDocuments(tx: Transaction, baseId: string, ids: string[]): Promise<void> {
  await tx.$executeRaw`DELETE FROM documents WHERE id = ANY(${ids}::text[])`;
  await moveChunks(tx, baseId, ids, { from: 'STAGED', to: 'DEAD' });
  await moveChunks(tx, baseId, ids, { from: 'LIVE', to: 'DEAD' });
}
