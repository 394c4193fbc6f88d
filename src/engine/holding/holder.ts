import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { NotRunnableHere } from '../../compiler/program.js';
import type { Packer } from '../../db/blobs.js';
import type { Run, Transaction } from '../../db/database.js';
import { isOutage } from '../../db/outage.js';
import type { RunJob } from '../../queue/queue.js';
import { Calls } from '../calls/calls.js';
import { abandonRun } from '../finish.js';
import { RunLost } from '../journal/journal.js';
import type { EngineServices } from '../services.js';
import { isFinal, lockRun } from '../status.js';
import { type Claim, claimRun } from './claim.js';
import { Hold } from './hold.js';
import { leaveRun } from './let-go.js';
import { restoreRun } from './restore.js';
import { ABANDON_AFTER, type Quarantine, SUSPECT_AFTER, abandoned, countFailure } from './setbacks.js';

const WHILE_DATABASE_AWAY_MS = 500;
/** After the last setback, what is left to try is giving the run up, and that may fail too. */
const backoffAfter = (setbacks: number) => (setbacks < ABANDON_AFTER ? 50 * 3 ** setbacks : WHILE_DATABASE_AWAY_MS);

/**
 * What a run's `heldBy` names: one worker, for one hold of the run or for several if they fail. A failed hold is thrown
 * away, since its memory is ahead of what is stored, and the run is claimed and restored again. Only its calls carry
 * over, and only while the row names this holder: after that, another worker may have made what this one never sent.
 */
export class Holder {
  readonly #id = randomUUID();
  /** Made by `claimEagerly`, for the first hold. */
  #claimed?: Claim;
  #calls?: Calls;
  #hold?: Hold;
  /** A notice came while a hold was being made, perhaps after it read its rows. */
  #notified = false;
  #draining = false;
  #leaveQuarantine?: () => void;

  constructor(
    private readonly services: EngineServices,
    private readonly quarantine: Quarantine,
  ) {}

  /** For a run that this transaction makes, and whose job it gives to this holder. */
  async claimEagerly(tx: Transaction, run: Run, packer: Packer): Promise<void> {
    const claim = await claimRun(this.services, tx, run, { heldBy: this.#id, setbacks: 0, takenOver: false });
    this.#claimed = claim && { ...claim, packer };
  }

  /** Until the run ends, is parked, is handed over or is lost, or the job's lease lapses. */
  async serve(job: RunJob): Promise<void> {
    const { db, log } = this.services;
    job.signal.addEventListener('abort', () => this.#hold?.fail(new RunLost()));
    while (!job.signal.aborted) {
      try {
        return await this.#holdOnce(job);
      } catch (error) {
        if (error instanceof RunLost || job.signal.aborted) return;
        if (error instanceof NotRunnableHere) {
          await db.withTenant(job.tenantId, (tx) => leaveRun(tx, job.runId, this.#id));
          throw error;
        }
        const setbacks = isOutage(error) ? undefined : await countFailure(db, job);
        const { tenantId, runId } = job;
        log.warn({ err: error, tenantId, runId, setbacks }, 'A run was interrupted, and will be restored');
        if (this.#draining && !this.#calls?.remembers) throw error;
        await delay(setbacks === undefined ? WHILE_DATABASE_AWAY_MS : backoffAfter(setbacks));
      }
    }
  }

  /** Someone else has changed the run's rows. */
  lookAgain(): void {
    this.#notified = true;
    this.#hold?.lookAgain();
  }

  drain(): void {
    this.#draining = true;
    this.#hold?.drain();
  }

  hurry(): void {
    this.#hold?.hurry();
  }

  /** Aborts the calls that are left, and forgets them. */
  end(): void {
    this.#calls?.end();
    this.#calls = undefined;
  }

  async #holdOnce(job: RunJob): Promise<void> {
    this.#notified = false;
    try {
      let hold = await this.#take(job);
      if (hold === 'suspect') {
        this.#leaveQuarantine = await this.quarantine.enter();
        hold = await this.#take(job);
      }
      if (!(hold instanceof Hold) || job.signal.aborted) return;
      this.#hold = hold;
      if (this.#notified) hold.lookAgain();
      if (this.#draining) hold.drain();
      await hold.drive();
    } finally {
      this.#leaveQuarantine?.();
      this.#leaveQuarantine = this.#hold = undefined;
    }
  }

  /** Claims and restores the run. Undefined if there is nothing to do, and `suspect` if quarantine comes first. */
  async #take(job: RunJob): Promise<Hold | 'suspect' | undefined> {
    const { db } = this.services;
    const claimed = this.#claimed;
    this.#claimed = undefined;
    if (claimed) return db.withTenant(job.tenantId, (tx) => this.#restore(tx, claimed));

    const taken = await db.withTenant(job.tenantId, async (tx) => {
      const claim = await this.#claim(tx, job);
      // Restoring may be what kills a worker, so the claim commits first, unless there is next to nothing to restore.
      const isNew = typeof claim === 'object' && claim.fresh && claim.run.setbacks === 0;
      const result = isNew ? await this.#restore(tx, claim) : claim;
      // Without this, a worker that was frozen after fetching the job would wake and take the run from its successor.
      // It comes last because it locks the job's row, which holds up the heartbeat of all this worker's jobs.
      if (claim && !(await job.touch(tx))) throw new RunLost();
      return result;
    });
    if (taken === 'abandoned') return undefined;
    if (typeof taken !== 'object' || taken instanceof Hold) return taken;
    return db.withTenant(job.tenantId, (tx) => this.#restore(tx, taken));
  }

  async #claim(tx: Transaction, job: RunJob): Promise<Claim | 'suspect' | 'abandoned' | undefined> {
    const run = await lockRun(tx, job.runId);
    if (!run || isFinal(run.status)) return undefined;
    const continues = run.heldBy === this.#id;
    if (!continues) this.end();

    const takenOver = !continues && run.heldBy !== null;
    const setbacks = run.setbacks + Number(takenOver);
    if (setbacks >= ABANDON_AFTER) {
      await abandonRun(this.services, tx, run, abandoned);
      this.services.log.error({ tenantId: run.tenantId, runId: run.id }, abandoned.message);
      return 'abandoned';
    }
    if (setbacks >= SUSPECT_AFTER && !continues && !this.#leaveQuarantine) {
      // Nobody holds it while it waits, so a death in another's turn does not count against it.
      await tx.run.updateMany({ where: { id: run.id }, data: { setbacks, heldBy: null } });
      return 'suspect';
    }
    // A suspect's takeover was counted, and its `heldBy` cleared, before it went into quarantine.
    const wasTakenOver = takenOver || this.#leaveQuarantine !== undefined;
    return claimRun(this.services, tx, run, { heldBy: this.#id, setbacks, takenOver: wasTakenOver });
  }

  async #restore(tx: Transaction, claim: Claim): Promise<Hold> {
    const calls = (this.#calls ??= new Calls(this.services, claim.run));
    const restored = await restoreRun(this.services, tx, claim);
    const hold = new Hold(this.services, restored, { calls, onProgress: () => this.#leaveQuarantine?.() });
    await hold.takeAnswers(tx, claim.waits);
    return hold;
  }
}
