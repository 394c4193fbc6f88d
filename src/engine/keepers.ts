import type { JsonObject } from '../base/json.js';
import type { Run, Transaction } from '../db/database.js';

/**
 * Keeps rows of its own for the waits of one kind. It is called under the run's row lock, in the commit that opens or
 * closes them, so its rows and the waits never disagree.
 */
export interface WaitKeeper {
  opened(tx: Transaction, run: Run, waits: { id: string; terms?: JsonObject }[]): Promise<void>;
  /** Whether they were answered, passed their deadline or are no longer wanted. */
  closed(tx: Transaction, waitIds: string[], at: Date): Promise<void>;
}

/** By the kind of wait. */
export type WaitKeepers = Record<string, WaitKeeper>;

export function byKeeper<Wait extends { kind: string }>(keepers: WaitKeepers, waits: Wait[]): [WaitKeeper, Wait[]][] {
  return Object.entries(keepers)
    .map(([kind, keeper]): [WaitKeeper, Wait[]] => [keeper, waits.filter((wait) => wait.kind === kind)])
    .filter(([, kept]) => kept.length > 0);
}
