import { UserError } from '../base/errors.js';
import { Prisma, type Transaction } from '../db/database.js';

/** More starts than a database has connections to make at once. */
const NEAR = 1000;

/** For a caller to read beside something else. */
export const queuedRuns = Prisma.sql`SELECT coalesce(sum(runs), 0)::int AS runs FROM queued_tallies`;

/** Refuses a start past the limit. Near it a tenant's starts go one at a time, so that two cannot take the last place. */
export async function requireRoomInQueue(
  tx: Transaction,
  tenantId: string,
  { queued, limit }: { queued: number; limit: number },
): Promise<void> {
  if (queued < limit && queued >= limit - NEAR) {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('queued runs'), hashtext(${tenantId}))`;
    [{ runs: queued }] = await tx.$queryRaw<[{ runs: number }]>(queuedRuns);
  }
  if (queued < limit) return;
  const message = `The tenant has reached the limit of ${limit} queued runs (WEFT_LIMIT_QUEUED_RUNS). Try again when some have started.`;
  throw new UserError('LIMIT_EXCEEDED', message);
}
