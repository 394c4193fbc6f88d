import { StepError } from '../base/errors.js';
import { Prisma, type Transaction } from '../db/database.js';

const MINUTE_MS = 60_000;

/**
 * Takes calls from a bucket that holds a minute's worth and fills evenly, or refuses them all. More than it can hold
 * are granted when it is full, and leave it in debt.
 */
export async function takeCalls(
  tx: Transaction,
  tenantId: string,
  { calls, perMinute, now }: { calls: number; perMinute: number; now: Date },
): Promise<void> {
  const needed = Math.min(calls, perMinute);
  // The bucket's time never goes back, so a process whose clock is behind adds nothing.
  const at = Prisma.sql`greatest(bucket.at, excluded.at)`;
  const level = Prisma.sql`least(
    ${perMinute}::float8, bucket.calls + extract(epoch FROM ${at} - bucket.at)::float8 * ${perMinute}::float8 / 60)`;
  const enough = Prisma.sql`${level} >= ${needed}::float8`;
  const [bucket] = await tx.$queryRaw<[{ calls: number; granted: boolean }]>`
    INSERT INTO call_buckets AS bucket (tenant_id, calls, at, granted)
    VALUES (${tenantId}, ${perMinute - calls}::float8, ${now}, true)
    ON CONFLICT (tenant_id) DO UPDATE SET
      calls = ${level} - CASE WHEN ${enough} THEN ${calls}::float8 ELSE 0 END, at = ${at}, granted = ${enough}
    RETURNING calls, granted`;
  if (bucket.granted) return;

  // A timer may fire a millisecond early.
  const retryAfterMs = Math.ceil(((needed - bucket.calls) * MINUTE_MS) / perMinute) + 2;
  const quota = `${perMinute} model ${perMinute === 1 ? 'call' : 'calls'} a minute`;
  const message = `The tenant is over its quota of ${quota}. Try again in ${Math.ceil(retryAfterMs / 1000)} s.`;
  throw new StepError('QUOTA_EXCEEDED', message, {
    hint: 'Give the node more attempts with `retry`, or ask the operator to raise modelCallsPerMinute.',
    retryable: true,
    unsent: true,
    retryAfterMs,
  });
}
