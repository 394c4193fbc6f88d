import type { PgBoss } from 'pg-boss';
import type { Logger } from '../base/log.js';
import { afterCommit } from '../db/after-commit.js';
import type { Database, Transaction } from '../db/database.js';
import type { QueueName } from './boss.js';
import { type Waiting, fetchJobs, findWaiting } from './fetch.js';
import { AFTER_DATABASE_ERROR_MS, type Handler, JobRunner } from './job-runner.js';
import { type Job, type JobRequest, msUntilNextDue, sendFetchedJob, topicOf } from './jobs.js';
import { Shares } from './shares.js';
import { Sleeper } from './sleeper.js';

const LARGEST_BATCH = 100;
/** With more jobs than this, it leaves new ones to whichever process fetches them. */
const SENDS_TO_SELF_UNDER = 64;

export interface JobQuotas {
  /** The most jobs that a tenant may have active, over all processes. Null for any number. */
  of(tenantId: string): Promise<number | null>;
  /** Without asking the database, so it is safe within a transaction. */
  mayHaveOne(tenantId: string): boolean;
}

interface Settings {
  boss: PgBoss;
  db: Database;
  log: Logger;
  queue: QueueName;
  handle: Handler;
  capacity: number;
  quotas?: JobQuotas;
  pollMs: number;
}

/** A process's one fetch loop for a queue: it decides which jobs start, and when. */
export class Consumer {
  readonly #settings: Settings;
  readonly #runner: JobRunner;
  readonly #shares: Shares;
  readonly #sleeper = new Sleeper();
  readonly #working = new Set<Promise<void>>();
  readonly #finished: Promise<void>;
  readonly #stopping = new AbortController();
  /** When the next delayed job comes due. Once that has passed, the database is asked for the one after. */
  #dueAt = 0;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#shares = new Shares(settings.capacity);
    this.#runner = new JobRunner(settings, this.#stopping.signal);
    this.#finished = this.#loop();
  }

  /** Fetches no more, and waits for the handlers. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.#sleeper.wake();
    return this.#finished;
  }

  /**
   * Sends a new key's job to this very consumer, which gives it to `handle` on commit with no fetch in between. False,
   * with nothing sent, if it is busy or the tenant has a quota: then the job must take its turn.
   */
  async sendToSelf(tx: Transaction, request: JobRequest, handle: Handler): Promise<boolean> {
    const { boss, queue, quotas } = this.#settings;
    if (this.#stopping.signal.aborted || this.#working.size >= SENDS_TO_SELF_UNDER) return false;
    if (this.#shares.roomFor(request.tenantId) === 0 || quotas?.mayHaveOne(request.tenantId)) return false;
    const sentAt = performance.now();
    const job = await sendFetchedJob(boss, tx, queue, request);
    afterCommit(tx, () => this.#start(job, sentAt, handle));
    return true;
  }

  async #loop(): Promise<void> {
    const { db, log, queue } = this.#settings;
    const unlisten = await db.listen(topicOf(queue), (payload) => this.#hear(payload));
    while (!this.#stopping.signal.aborted) {
      try {
        await this.#sleeper.sleep(await this.#fill());
      } catch (error) {
        log.warn({ err: error }, 'The queue could not fetch jobs');
        await this.#sleeper.sleep(AFTER_DATABASE_ERROR_MS);
      }
    }
    unlisten();
    await Promise.all(this.#working);
    this.#runner.close();
  }

  /** See `topicOf`. Undefined means that notifications may have been missed. */
  #hear(payload: string | undefined): void {
    if (payload === undefined) this.#dueAt = 0;
    else if (payload !== '') {
      const dueAt = Date.parse(payload);
      if (dueAt >= this.#dueAt && dueAt > Date.now()) return;
      this.#dueAt = Math.min(this.#dueAt, dueAt);
    }
    this.#sleeper.wake();
  }

  /** Starts a batch of each waiting tenant's jobs, and says how long the loop may sleep. */
  async #fill(): Promise<number> {
    const { db, queue, pollMs } = this.#settings;
    // Before the fetch, so that a job which comes due between the two is seen by one of them.
    if (this.#dueAt <= Date.now()) await this.#findNextDue();

    const waiting = await findWaiting(db, queue);
    // Where places are short, they go to those who hold fewest, and among them to whoever has waited longest.
    waiting.sort((a, b) => this.#shares.takenBy(a.tenantId) - this.#shares.takenBy(b.tenantId) || +a.since - +b.since);
    for (const tenant of waiting) if (!this.#stopping.signal.aborted) await this.#startBatch(tenant);
    return Math.min(pollMs, this.#dueAt - Date.now());
  }

  async #startBatch({ tenantId, active }: Waiting): Promise<void> {
    const { db, queue, quotas } = this.#settings;
    const most = Math.min(this.#shares.roomFor(tenantId), LARGEST_BATCH);
    if (most === 0) return;
    const quota = (await quotas?.of(tenantId)) ?? null;
    if (quota !== null && active >= quota) return;

    const fetchedAt = performance.now();
    const jobs = await fetchJobs(db, queue, { tenantId, most, quota });
    for (const job of jobs) this.#start(job, fetchedAt, this.#settings.handle);
    if (jobs.length > 0) this.#sleeper.wake();
  }

  #start(job: Job, fetchedAt: number, handle: Handler): void {
    const { tenantId } = job.data;
    this.#shares.take(tenantId);
    const work = this.#runner.run(job, fetchedAt, handle).finally(() => {
      this.#shares.release(tenantId);
      this.#working.delete(work);
      this.#sleeper.wake();
    });
    this.#working.add(work);
  }

  async #findNextDue(): Promise<void> {
    this.#dueAt = Infinity;
    try {
      const ms = await msUntilNextDue(this.#settings.db, this.#settings.queue);
      // A notification may have brought an earlier time meanwhile.
      this.#dueAt = Math.min(this.#dueAt, Date.now() + ms);
    } catch (error) {
      this.#dueAt = 0;
      throw error;
    }
  }
}
