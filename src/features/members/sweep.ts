import { withSystem } from '../../db/system.js';
import type { Chore } from '../../queue/upkeep.js';
import type { Services } from '../context.js';

const TABLES = ['sessions', 'invitations', 'password_resets', 'password_tallies', 'used_states'];
const BATCH = 5000;

/** Only frees space: every reader of these tables checks `expires_at` itself. */
export function expiryChore({ db, clock }: Pick<Services, 'db' | 'clock'>): Chore {
  const sweep = (table: string) =>
    withSystem(db, (tx) =>
      tx.$executeRawUnsafe(
        `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(
           SELECT ctid FROM ${table} WHERE expires_at <= $1 LIMIT ${BATCH} FOR UPDATE SKIP LOCKED))`,
        clock.now(),
      ),
    );

  return {
    name: 'expired-credentials',
    everyMs: 10 * 60_000,
    async run(signal) {
      for (const table of TABLES) {
        let swept = BATCH;
        while (swept === BATCH && !signal.aborted) swept = await sweep(table);
      }
    },
  };
}
