import type { Transaction } from './database.js';

const effects = new WeakMap<Transaction, (() => void)[]>();

/** For telling of a change, which a rollback would make a lie. A crash may lose the effect, and it must not throw. */
export function afterCommit(tx: Transaction, effect: () => void): void {
  effects.get(tx)?.push(effect);
}

/** The list fills as the transaction goes on. */
export function collectEffects(tx: Transaction): (() => void)[] {
  const collected: (() => void)[] = [];
  effects.set(tx, collected);
  return collected;
}
