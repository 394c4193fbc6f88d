/**
 * The only way that a worker writes to a run.
 *
 * - A task's checkpoint, steps and events are one commit, so the trace never disagrees with what a recovery sees.
 * - Every commit is fenced by the run's epoch, so a worker that lost the run can write nothing more to it.
 * - A commit that has nothing to read is one round trip.
 * - Commits go one at a time, and after one fails none follows: what is in memory is then ahead of what is stored.
 */
import { type Packer, writeBlobsLast } from '../../db/blobs.js';
import type { Database, Run, Transaction } from '../../db/database.js';
import { notify } from '../../db/notify.js';
import { hasSqlState } from '../../db/outage.js';
import { relayReplies } from '../chat/relay.js';
import { runTopic } from '../topics.js';
import type { Batch } from './batch.js';
import type { TraceBuffer } from './trace-buffer.js';
import { RUN_LOST, writeBatch } from './write-batch.js';

/** The run was cancelled, or another worker has it now. */
export class RunLost extends Error {
  constructor() {
    super('This worker no longer holds the run.');
  }
}

type Work = (tx: Transaction) => Promise<unknown>;

export interface JournalOptions {
  db: Database;
  run: Run;
  packer: Packer;
  trace: TraceBuffer;
  /** The running time since it was last asked. */
  takeRunningMs(): number;
  onCommit(batch: Pick<Batch, 'steps' | 'events'>): void;
  onFailure(error: unknown): void;
}

export class Journal {
  #last: Promise<void> = Promise.resolve();
  #flushQueued = false;

  constructor(private readonly options: JournalOptions) {}

  /** Commits all that the trace buffer has. `work` stores the checkpoint that goes with it. */
  commitTask(work: Work): Promise<void> {
    return this.#enqueue(() => this.options.trace.takeAll(), work);
  }

  /** Does `work` behind the fence, between two tasks. */
  commit(work: Work): Promise<void> {
    return this.#enqueue(() => this.options.trace.takeReports(), work);
  }

  /** Commits what calls have reported, without waiting. */
  flush(): void {
    if (this.#flushQueued) return;
    this.#flushQueued = true;
    void this.#enqueue(() => {
      this.#flushQueued = false;
      return this.options.trace.takeReports();
    });
  }

  async settled(): Promise<void> {
    await Promise.allSettled([this.#last]);
  }

  #enqueue(take: () => Omit<Batch, 'runningMs'>, work?: Work): Promise<void> {
    this.#last = this.#last.then(() => this.#write(take(), work));
    this.#last.catch((error: unknown) => this.options.onFailure(error));
    return this.#last;
  }

  async #write(taken: Omit<Batch, 'runningMs'>, work?: Work): Promise<void> {
    if (!work && taken.events.length === 0 && taken.usage.size === 0) return;
    const { db, run, packer } = this.options;
    const batch = writeBatch(run, { ...taken, runningMs: this.options.takeRunningMs() }, packer);
    const committing = db.withTenant(run.tenantId, async (tx) => {
      await relayReplies(tx, run, taken.events);
      tx.defer(...batch);
      await writeBlobsLast(tx, run.tenantId, async () => {
        await work?.(tx);
        packer.flush(tx);
      });
      if (taken.events.length > 0) notify(tx, runTopic(run.id));
    });
    await committing.catch((error: unknown) => {
      throw hasSqlState(error, RUN_LOST) ? new RunLost() : error;
    });
    this.options.onCommit(taken);
  }
}
