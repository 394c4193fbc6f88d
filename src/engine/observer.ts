import type { Run } from '../db/database.js';
import type { Restored } from './holding/restore.js';
import type { TracedStep } from './journal/batch.js';

/** Is told what has been committed, for logs, metrics and spans. Nothing in a run depends on it. */
export interface Observer {
  holdBegan(held: Restored): HoldObserver;
  runEnded(run: Run): void;
}

export interface HoldObserver {
  stepsChanged(steps: TracedStep[]): void;
  /** With what cut the hold short, if anything did. */
  ended(error?: unknown): void;
}
