import { EventEmitter, once } from 'node:events';
import { StepError, UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Answer } from '../../compiler/host.js';
import type { Wait } from '../../db/database.js';
import type { PartStore } from '../journal/part-store.js';
import type { TraceBuffer } from '../journal/trace-buffer.js';

/** What calls need of the hold that they serve. */
export interface HoldHandle {
  trace: TraceBuffer;
  store: PartStore;
  /** Whether the run, or one above or below it, has sensitive fields. */
  masked: boolean;
  callbackOf(stepNumber: number): Wait | undefined;
  /** A call has reported something that a subscriber wants now. */
  onReport(): void;
  onAnswer(answer: Answer): void;
  /** A fault of Weft's own, which must not be taken for the step's. */
  onFailure(error: unknown): void;
}

/** Whichever hold this worker has of a run. Calls reach theirs through it, so that they can outlive one that fails. */
export class CurrentHold {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #latest?: HoldHandle;
  #state: 'attached' | 'detached' | 'ended' = 'detached';

  /** It may have failed. */
  get latest(): HoldHandle {
    return required(this.#latest);
  }

  get attached(): boolean {
    return this.#state === 'attached';
  }

  attach(hold: HoldHandle): void {
    this.#latest = hold;
    this.#change('attached');
  }

  detach(): void {
    if (this.attached) this.#change('detached');
  }

  /** No hold follows. */
  end(): void {
    this.#change('ended');
  }

  /** Rejects if no hold follows. */
  async untilAttached(): Promise<void> {
    while (this.#state === 'detached') await once(this.#changes, 'change');
    if (!this.attached) throw new Error('This worker no longer has the run.');
  }

  /**
   * Does database work that is safe to repeat. If it fails, that ends the hold and it is done again under the next one,
   * so the call around it neither sees the error nor has to begin anew.
   */
  async retryAcrossHolds<Result>(work: (hold: HoldHandle, again: boolean) => Promise<Result>, signal?: AbortSignal) {
    for (let again = false; ; again = true) {
      await this.untilAttached();
      signal?.throwIfAborted();
      const hold = this.latest;
      try {
        return await work(hold, again);
      } catch (error) {
        if (error instanceof StepError || error instanceof UserError) throw error;
        hold.onFailure(error);
      }
    }
  }

  #change(state: 'attached' | 'detached' | 'ended'): void {
    this.#state = state;
    this.#changes.emit('change');
  }
}
