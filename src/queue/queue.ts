/**
 * Which worker looks at which run, on pg-boss.
 *
 * - A job only means "look at this run again". It commits with the fact that caused it, and is never merged or dropped.
 * - A run has at most one active job. Its others wait, and hold up no other run.
 * - A worker holds a job by touching it. On a server, one that cannot lets go after 8 seconds, and the job is free
 *   after 10.
 */
import type { Logger } from '../base/log.js';
import type { Database, Transaction } from '../db/database.js';
import { startBoss } from './boss.js';
import { Consumer, type RunHandler } from './consumer.js';
import { type RunRequest, sendJob } from './jobs.js';

export type { RunJob } from './consumer.js';

/** Nothing announces a dead worker's jobs, so this counts towards the time that a takeover takes. */
const SERVER_POLL_MS = 1_000;
const EMBEDDED_POLL_MS = 30_000;

export interface Queue {
  sendRunJob(tx: Transaction, request: RunRequest): Promise<void>;
  /** Handles up to `capacity` jobs at once. `stop` fetches no more, and waits for the handlers. */
  consumeRuns(handle: RunHandler, options: { capacity: number }): { stop(): Promise<void> };
  /** Stops the consumers too. Call it before closing the database. */
  close(): Promise<void>;
}

export async function openQueue(db: Database, { log }: { log: Logger }): Promise<Queue> {
  const boss = await startBoss(db, log);
  const pollMs = db.embedded ? EMBEDDED_POLL_MS : SERVER_POLL_MS;
  const consumers: Consumer[] = [];

  return {
    sendRunJob: (tx, request) => sendJob(boss, tx, request),
    consumeRuns(handle, { capacity }) {
      const consumer = new Consumer({ boss, db, log, handle, capacity, pollMs });
      consumers.push(consumer);
      return { stop: () => consumer.stop() };
    },
    async close() {
      await Promise.all(consumers.map((consumer) => consumer.stop()));
      await boss.stop();
    },
  };
}
