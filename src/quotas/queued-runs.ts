import { UserError } from '../base/errors.js';
import type { Transaction } from '../db/database.js';

/** More starts than a database has connections to make at once. */
const NEAR = 1000;

/** Refuses a start past the limit. Near it a tenant's starts go one at a time, so that two cannot take the last place. */
export async function requireRoomInQueue(tx: Transaction, tenantId: string, limit: number): Promise<void> {
  let queued = await countQueued(tx);
  if (queued < limit && queued >= limit - NEAR) {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('queued runs'), hashtext(${tenantId}))`;
    queued = await countQueued(tx);
  }
  if (queued < limit) return;
  const message = `The tenant has reached the limit of ${limit} queued runs (WEFT_LIMIT_QUEUED_RUNS). Try again when some have started.`;
  throw new UserError('LIMIT_EXCEEDED', message);
}

async function countQueued(tx: Transaction): Promise<number> {
  const [{ runs }] = await tx.$queryRaw<[{ runs: number }]>`
    SELECT coalesce(sum(runs), 0)::int AS runs FROM queued_tallies`;
  return runs;
}
