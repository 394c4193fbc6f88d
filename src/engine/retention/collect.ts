/**
 * Blobs, files and contents are shared within a tenant, and go when nothing uses them. A writer locks what it reuses
 * until its use commits. So each of these locks first, and looks for uses in a later statement, which sees them all.
 */
import type { File, Transaction } from '../../db/database.js';
import { type Batch, ROWS_AT_ONCE } from './batches.js';

// Few, since each may be megabytes.
const BLOBS_AT_ONCE = 100;
const FILES_AT_ONCE = 50;

/**
 * A blob goes with its last use, which is that of a run a day old or more. A run that uses a blob also uses its parts,
 * so a part never goes from under a blob that is still needed.
 */
export async function releaseBlobs(batch: Batch, runIds: string[]): Promise<void> {
  for (let found = BLOBS_AT_ONCE; found === BLOBS_AT_ONCE;) {
    found = await batch(async (tx) => {
      const uses = await tx.$queryRaw<{ runId: string; hash: string }[]>`
        SELECT run_id AS "runId", hash FROM blob_uses WHERE run_id = ANY(${runIds}::text[]) LIMIT ${BLOBS_AT_ONCE}`;
      if (uses.length === 0) return 0;
      const hashes = uses.map(({ hash }) => hash);
      // In the order that writers lock them.
      await tx.$executeRaw`SELECT FROM blobs WHERE hash = ANY(${hashes}::text[]) ORDER BY hash FOR UPDATE`;
      await tx.blobUse.deleteMany({ where: { OR: uses } });
      await tx.$executeRaw`
        DELETE FROM blobs
        WHERE hash = ANY(${hashes}::text[]) AND NOT EXISTS (SELECT FROM blob_uses WHERE hash = blobs.hash)`;
      return uses.length;
    });
  }
}

/** Leaves the files to `collectFiles`. */
export async function releaseFiles(batch: Batch, runIds: string[]): Promise<void> {
  for (let found = ROWS_AT_ONCE; found === ROWS_AT_ONCE;) {
    [{ found }] = await batch(
      (tx) => tx.$queryRaw<[{ found: number }]>`
        WITH chosen AS (
          SELECT ctid, file_id FROM file_uses WHERE run_id = ANY(${runIds}::text[]) LIMIT ${ROWS_AT_ONCE}
        ), deleted AS (
          DELETE FROM file_uses WHERE ctid = ANY(ARRAY(SELECT ctid FROM chosen))
        ), released AS (
          UPDATE files SET in_use = false WHERE id = ANY(ARRAY(SELECT file_id FROM chosen))
        )
        SELECT count(*)::int AS found FROM chosen`,
    );
  }
}

type Candidate = Pick<File, 'id' | 'createdAt'>;

/** Deletes the files made by then that no run uses and no document or schedule holds. One that is locked waits for the next turn. */
export async function collectFiles(batch: Batch, createdBy: Date): Promise<void> {
  for (let last: Candidate | undefined = { id: '', createdAt: new Date(0) }; last;) {
    const after: Candidate = last;
    last = await batch(async (tx) => {
      const files = await tx.$queryRaw<Candidate[]>`
        SELECT id, created_at AS "createdAt" FROM files
        WHERE NOT in_use AND created_at <= ${createdBy} AND (created_at, id) > (${after.createdAt}, ${after.id})
        ORDER BY created_at, id LIMIT ${FILES_AT_ONCE} FOR UPDATE SKIP LOCKED`;
      const ids = files.map(({ id }) => id);
      if (ids.length > 0) await deleteUnused(tx, ids);
      return files[FILES_AT_ONCE - 1];
    });
  }
}

async function deleteUnused(tx: Transaction, fileIds: string[]): Promise<void> {
  await tx.$executeRaw`
    UPDATE files SET in_use = true
    WHERE id = ANY(${fileIds}::text[]) AND EXISTS (SELECT FROM file_uses WHERE file_id = files.id)`;
  const deleted = await tx.$queryRaw<{ hash: string }[]>`
    DELETE FROM files
    WHERE id = ANY(${fileIds}::text[]) AND NOT in_use AND NOT EXISTS (SELECT FROM documents WHERE file_id = files.id)
      AND NOT EXISTS (SELECT FROM schedules WHERE files.id = ANY(file_ids))
    RETURNING hash`;
  if (deleted.length === 0) return;

  const hashes = deleted.map(({ hash }) => hash);
  await tx.$executeRaw`SELECT FROM file_contents WHERE hash = ANY(${hashes}::text[]) ORDER BY hash FOR UPDATE`;
  await tx.$executeRaw`
    DELETE FROM file_contents
    WHERE hash = ANY(${hashes}::text[]) AND NOT EXISTS (SELECT FROM files WHERE hash = file_contents.hash)`;
}
