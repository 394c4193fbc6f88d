import { Prisma, type Statement, type Transaction } from './database.js';

export interface NewBlob {
  /** The run that uses it. */
  runId: string;
  hash: string;
  content: Uint8Array;
  parts: string[];
}

interface StoredBlob {
  hash: string;
  content: Uint8Array;
  usedByRun: boolean;
}

/**
 * Stores blobs and records that their runs use them. One that exists is touched, which keeps collection away from it.
 * Touching locks the row, so it goes in hash order: two writers cannot deadlock.
 */
export function writeBlobs(tenantId: string, used: NewBlob[]): Statement {
  const blobs = [...new Map(used.map((blob) => [blob.hash, blob])).values()];
  const uses = JSON.stringify(used.map(({ runId, hash }) => ({ runId, hash })));
  // The contents travel as one binary parameter. In an array they would be sent as text of twice the size.
  const contents = blobs.length === 1 ? blobs[0]?.content : Buffer.concat(blobs.map(({ content }) => content));
  let end = 1;
  const index = blobs.map(({ hash, parts, content: { length } }) => {
    end += length;
    return { hash, parts, start: end - length, length };
  });
  return Prisma.sql`
    WITH stored AS (
      INSERT INTO blobs (tenant_id, hash, parts, content)
      SELECT ${tenantId}, hash, parts, substring(${contents}::bytea FROM start FOR length)
      FROM (
        SELECT * FROM json_to_recordset(${JSON.stringify(index)}::json) AS (hash text, parts text[], start int, length int)
        ORDER BY hash
      ) AS given
      ON CONFLICT (tenant_id, hash) DO UPDATE SET touched_at = now()
      RETURNING hash
    )
    INSERT INTO blob_uses (tenant_id, run_id, hash)
    SELECT ${tenantId}, "runId", hash FROM stored JOIN json_to_recordset(${uses}::json) AS uses ("runId" text, hash text) USING (hash)
    ON CONFLICT DO NOTHING`;
}

/** These blobs and their parts, at any depth. Row-level security supplies the tenant. */
export function readBlobs(tx: Transaction, hashes: string[], runId: string | null): Promise<StoredBlob[]> {
  // Subqueries, not joins: the planner overrates the recursion, and would read all of the tenant's blobs.
  return tx.query(Prisma.sql`
    WITH RECURSIVE wanted (hash) AS (
      SELECT unnest(${hashes}::text[])
      UNION
      SELECT unnest((SELECT parts FROM blobs WHERE blobs.hash = wanted.hash)) FROM wanted
    )
    SELECT hash, content, EXISTS (SELECT FROM blob_uses WHERE run_id = ${runId} AND hash = blobs.hash) AS "usedByRun"
    FROM blobs WHERE hash = ANY (ARRAY(SELECT hash FROM wanted))`);
}
