import { createHash } from 'node:crypto';
import { UserError } from '../../base/errors.js';
import { type Json, isJsonObject } from '../../base/json.js';
import type { Run, Transaction } from '../../db/database.js';

/** A key belongs to one caller of one workflow. */
export type Keyed = { workflowId: string; startedBy: string; idempotencyKey: string; requestHash: string };

/** The same whatever the order of the request's keys. */
export function hashRequest(request: Json): string {
  const text = JSON.stringify(request, (_, value: unknown) =>
    isJsonObject(value) ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
  return createHash('sha256').update(text).digest('base64url');
}

/** The run that an earlier request under this key started. Requests under one key take turns until they commit. */
export async function findRepeated(tx: Transaction, { requestHash, ...key }: Keyed): Promise<Run | null> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${JSON.stringify(key)}, 0))`;
  const run = await tx.run.findFirst({ where: key });
  if (!run || run.requestHash === requestHash) return run;
  const message = 'This idempotency key already started a run with another request. Use a new key for a new run.';
  throw new UserError('IDEMPOTENCY_CONFLICT', message, 'idempotencyKey');
}
