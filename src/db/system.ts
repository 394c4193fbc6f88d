import type { Database, Transaction } from './database.js';

type SystemTransactor = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

// Kept off `Database`, so that importing this file is the only way past row-level security.
const transactors = new WeakMap<Database, SystemTransactor>();

export function admitSystem(db: Database, transactor: SystemTransactor): void {
  transactors.set(db, transactor);
}

/** One transaction over every tenant's rows, for what has no tenant yet: credentials, the operator's work, sweeps. */
export function withSystem<T>(db: Database, work: (tx: Transaction) => Promise<T>): Promise<T> {
  const transactor = transactors.get(db);
  if (!transactor) throw new Error('This database did not come from openDatabase.');
  return transactor(work);
}
