import type { PgBoss } from 'pg-boss';
import type { Logger } from '../base/log.js';
import type { Transaction } from '../db/database.js';
import { type QueueName, TAKEOVER_SECONDS } from './boss.js';
import { type Job, touchJobs } from './jobs.js';

const TOUCH_EVERY_MS = 2_000;
/** A worker that cannot reach the database lets go before another may take over. */
const LEASE_MS = (TAKEOVER_SECONDS - 2) * 1_000;

/** A worker's right to a job. Once lost it stays lost, and the job is touched no more. */
class Lease {
  readonly job: Job;
  readonly #expires: boolean;
  readonly #lost = new AbortController();
  #expiry: NodeJS.Timeout | undefined;
  #renewedAt = -Infinity;

  constructor(job: Job, expires: boolean) {
    this.job = job;
    this.#expires = expires;
  }

  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Counts from when the statement was sent, since the database may have stamped the job at any time after that. */
  renew(sentAt: number): void {
    if (!this.#expires) return;
    this.#renewedAt = Math.max(this.#renewedAt, sentAt);
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(
      () => this.lose(`The job could not be touched for ${LEASE_MS / 1_000} seconds.`),
      Math.max(0, this.#renewedAt + LEASE_MS - performance.now()),
    );
  }

  lose(reason = 'The job is no longer held by this worker.'): void {
    this.end();
    this.#lost.abort(new Error(reason));
  }

  end(): void {
    clearTimeout(this.#expiry);
  }
}

/** Keeps all of a consumer's leases alive with one statement. */
export class Leases {
  readonly #boss: PgBoss;
  readonly #queue: QueueName;
  readonly #log: Logger;
  readonly #expire: boolean;
  readonly #byKey = new Map<string, Lease>();
  readonly #heartbeat = setInterval(() => void this.#touchAll(), TOUCH_EVERY_MS);

  constructor(boss: PgBoss, queue: QueueName, log: Logger, { expire }: { expire: boolean }) {
    this.#boss = boss;
    this.#queue = queue;
    this.#log = log;
    this.#expire = expire;
  }

  take(job: Job, fetchedAt: number): Lease {
    const lease = new Lease(job, this.#expire);
    lease.renew(fetchedAt);
    // The key's last job must have gone back to the queue, perhaps while this machine was suspended.
    this.#byKey.get(job.data.key)?.lose();
    this.#byKey.set(job.data.key, lease);
    return lease;
  }

  /** Does not renew the lease, as the transaction may yet roll back. */
  async confirm(lease: Lease, tx: Transaction): Promise<boolean> {
    if (lease.signal.aborted) return false;
    const ours = await touchJobs(this.#boss, this.#queue, [lease.job], tx);
    if (!ours.has(lease.job.id)) lease.lose();
    return !lease.signal.aborted;
  }

  release(lease: Lease): void {
    lease.end();
    if (this.#isCurrent(lease)) this.#byKey.delete(lease.job.data.key);
  }

  close(): void {
    clearInterval(this.#heartbeat);
  }

  #isCurrent(lease: Lease): boolean {
    return this.#byKey.get(lease.job.data.key) === lease;
  }

  async #touchAll(): Promise<void> {
    const leases = [...this.#byKey.values()].filter(({ signal }) => !signal.aborted);
    if (leases.length === 0) return;
    const jobs = leases.map(({ job }) => job);
    const sentAt = performance.now();
    try {
      const ours = await touchJobs(this.#boss, this.#queue, jobs);
      for (const lease of leases) {
        if (!this.#isCurrent(lease)) continue;
        if (ours.has(lease.job.id)) lease.renew(sentAt);
        else lease.lose();
      }
    } catch (error) {
      this.#log.warn({ err: error }, 'The queue could not touch its jobs');
    }
  }
}
