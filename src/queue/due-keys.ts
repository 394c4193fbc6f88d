import { Prisma } from '../db/database.js';
import type { QueueName } from './boss.js';

/** A subquery for the `key` of each job that is active or due within a minute, which is the longest backoff. */
export function dueKeys(queue: QueueName): Prisma.Sql {
  return Prisma.sql`
    SELECT singleton_key AS key FROM pgboss.job_common
    WHERE name = ${queue} AND state <= 'active' AND start_after <= now() + interval '1 minute'`;
}
