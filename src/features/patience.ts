import { setTimeout as delay } from 'node:timers/promises';
import { AccessError } from '../access/actor.js';
import { UserError } from '../base/errors.js';
import type { Transaction } from '../db/database.js';
import { DatabaseUnreachable } from '../db/session.js';
import type { RequestContext } from './context.js';

const PAUSE_MS = 500;
/** A lost connection fails a read midway now and then. One that always fails there is a fault of Weft's own. */
const MOST_FAILURES_MIDWAY = 3;

/**
 * A context whose transactions wait out the database's absence, until the signal aborts. Each may be done more than
 * once, so it is only for an operation that changes nothing.
 */
export function withPatience(ctx: RequestContext, signal = ctx.signal): RequestContext {
  async function transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    for (let timesBegun = 0; ;) {
      try {
        return await ctx.transaction((tx) => {
          timesBegun++;
          return work(tx);
        });
      } catch (error) {
        if (error instanceof UserError || error instanceof AccessError) throw error;
        if (error instanceof DatabaseUnreachable) timesBegun--;
        if (timesBegun >= MOST_FAILURES_MIDWAY) throw error;
        await delay(PAUSE_MS, undefined, { signal }).catch(() => Promise.reject(error));
      }
    }
  }
  return { ...ctx, signal, transaction };
}
