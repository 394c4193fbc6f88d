/**
 * Periodic work that one worker does for all. A row for each chore says when it is next due, and whoever moves that
 * time on has the turn. Nothing is locked meanwhile, so a dead or frozen worker delays a chore by a lease at most.
 * A worker that wakes may overlap with its successor for a moment, so a chore must be safe to interrupt and to repeat.
 */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Logger } from '../base/log.js';
import type { Database } from '../db/database.js';

const LEASE_MS = 15_000;
const RENEW_EVERY_MS = 5_000;
const LONGEST_SLEEP_MS = 60_000;

export interface Chore {
  name: string;
  /** The pause after each turn, by the database's clock. */
  everyMs: number;
  /** Should end soon after the signal aborts: the worker is stopping, or has lost the turn. */
  run(signal: AbortSignal): Promise<void>;
}

/** Sends no statement until a chore's first pause is over, or a minute if that is shorter. */
export function startUpkeep(db: Database, chores: Chore[], log: Logger): { stop(): Promise<void> } {
  const stopping = new AbortController();
  const { signal } = stopping;

  async function repeat(chore: Chore): Promise<void> {
    while (!signal.aborted) {
      try {
        await delay(Math.min(chore.everyMs, LONGEST_SLEEP_MS), undefined, { signal });
        await takeTurn(db, chore, signal);
      } catch (error) {
        if (!signal.aborted) log.warn({ err: error, chore: chore.name }, 'A chore failed, and will be tried again');
      }
    }
  }

  const loops = chores.map(repeat);
  return {
    async stop() {
      stopping.abort();
      await Promise.all(loops);
    },
  };
}

async function takeTurn(db: Database, chore: Chore, stopping: AbortSignal): Promise<void> {
  const turn = randomUUID();
  const claimed = await db.queuePool.query(
    `INSERT INTO chores (name, turn, due_at) VALUES ($1, $2, now() + $3 * interval '1 ms')
     ON CONFLICT (name) DO UPDATE SET turn = excluded.turn, due_at = excluded.due_at WHERE chores.due_at <= now()`,
    [chore.name, turn, LEASE_MS],
  );
  if (claimed.rowCount === 0) return;

  const lost = new AbortController();
  const dueIn = async (ms: number) => {
    const { rowCount } = await db.queuePool.query(
      `UPDATE chores SET due_at = date_trunc('milliseconds', now()) + $3 * interval '1 ms' WHERE name = $1 AND turn = $2`,
      [chore.name, turn, ms],
    );
    if (rowCount === 0) lost.abort();
  };
  let renewed = Promise.resolve();
  const renewing = setInterval(() => {
    renewed = renewed.then(() => dueIn(LEASE_MS)).catch(() => lost.abort());
  }, RENEW_EVERY_MS);

  // Not `AbortSignal.any`, which would leave a trace of every turn on a signal that lives as long as the process.
  const stop = () => lost.abort();
  stopping.addEventListener('abort', stop);
  if (stopping.aborted) stop();
  const { signal } = lost;
  let pauseMs = 0;
  try {
    await chore.run(signal);
    if (!signal.aborted) pauseMs = chore.everyMs;
  } finally {
    stopping.removeEventListener('abort', stop);
    clearInterval(renewing);
    await renewed;
    await dueIn(pauseMs);
  }
}
