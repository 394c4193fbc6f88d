import { setTimeout as delay } from 'node:timers/promises';
import type { PgBoss } from 'pg-boss';
import type { Logger } from '../base/log.js';
import type { Database, Transaction } from '../db/database.js';
import type { QueueName } from './boss.js';
import { type Job, completeJob, replaceJob, wakeConsumers } from './jobs.js';
import { Leases } from './leases.js';

export const AFTER_DATABASE_ERROR_MS = 500;
const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 60_000;

export interface LeasedJob {
  tenantId: string;
  key: string;
  /** Aborts when the lease is lost. The job then comes back, however its handler ends. */
  signal: AbortSignal;
  /** Whether the job is still ours. If so, nobody can take it over before this tenant's transaction ends. */
  touch(tx: Transaction): Promise<boolean>;
}

/** Resolves when the job is done. If it throws, the job comes back after a delay that doubles each time. */
export type Handler = (job: LeasedJob) => Promise<void>;

/**
 * Takes each fetched job through its handler, under a lease. A job is completed only if its handler resolved with the
 * lease intact. Any other is replaced by a fresh one or left to be taken over, so none is dropped with its work undone.
 */
export class JobRunner {
  readonly #leases: Leases;

  constructor(
    private readonly settings: { boss: PgBoss; db: Database; log: Logger; queue: QueueName },
    private readonly stopping: AbortSignal,
  ) {
    const { boss, db, log, queue } = settings;
    // Nobody can take over in an embedded database, where a heartbeat may wait long for the one connection.
    this.#leases = new Leases(boss, queue, log, { expire: !db.embedded });
  }

  /** Never rejects. */
  async run(job: Job, fetchedAt: number, handle: Handler): Promise<void> {
    const { boss, db, log } = this.settings;
    const { tenantId, key, failures } = job.data;
    const handBack = () => replaceJob(boss, db, job, failures);
    if (this.stopping.aborted) return this.#settle(handBack);

    const lease = this.#leases.take(job, fetchedAt);
    let outcome = () => this.#complete(job);
    try {
      await handle({ tenantId, key, signal: lease.signal, touch: (tx) => this.#leases.confirm(lease, tx) });
    } catch (error) {
      const subject = job.name === 'runs' ? { runId: key } : { key };
      log.warn({ err: error, tenantId, ...subject, failures: failures + 1 }, 'A job failed, and will be tried again');
      const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** failures, LONGEST_BACKOFF_MS);
      outcome = () => replaceJob(boss, db, job, failures + 1, new Date(Date.now() + backoffMs));
    }
    this.#leases.release(lease);
    await this.#settle(lease.signal.aborted ? handBack : outcome);
  }

  /** Call it once every job has ended. */
  close(): void {
    this.#leases.close();
  }

  async #complete(job: Job): Promise<void> {
    const { boss, db } = this.settings;
    await completeJob(boss, db, job);
    // The key's next job can start now, and this process will not be the one to fetch it.
    if (this.stopping.aborted) await db.withTenant(job.data.tenantId, async (tx) => wakeConsumers(tx, job.name));
  }

  /** Rides out the database's absence. A process that stops first leaves the job to be taken over. */
  async #settle(outcome: () => Promise<void>): Promise<void> {
    for (;;) {
      try {
        return await outcome();
      } catch (error) {
        this.settings.log.warn({ err: error }, 'The queue could not record how a job ended');
        if (this.stopping.aborted) return;
        await delay(AFTER_DATABASE_ERROR_MS);
      }
    }
  }
}
