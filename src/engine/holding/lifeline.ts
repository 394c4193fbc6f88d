import { EventEmitter, once } from 'node:events';
import { StepError, UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Answer } from '../../compiler/host.js';
import type { Wait } from '../../db/database.js';
import type { PartStore } from '../journal/part-store.js';
import type { Recorder } from '../journal/recorder.js';

/** What calls need of the hold that they serve. */
export interface Holder {
  recorder: Recorder;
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

/** Ties a run's calls to whichever hold this worker has of it, so that they can outlive one that fails. */
export class Lifeline {
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #holder?: Holder;
  #state: 'attached' | 'detached' | 'cut' = 'detached';

  /** The latest, which may have failed. */
  get holder(): Holder {
    return required(this.#holder);
  }

  get attached(): boolean {
    return this.#state === 'attached';
  }

  attach(holder: Holder): void {
    this.#holder = holder;
    this.#change('attached');
  }

  detach(): void {
    if (this.attached) this.#change('detached');
  }

  /** No hold follows. */
  cut(): void {
    this.#change('cut');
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
  async persist<Result>(work: (holder: Holder, again: boolean) => Promise<Result>, signal?: AbortSignal) {
    for (let again = false; ; again = true) {
      await this.untilAttached();
      signal?.throwIfAborted();
      const { holder } = this;
      try {
        return await work(holder, again);
      } catch (error) {
        if (error instanceof StepError || error instanceof UserError) throw error;
        holder.onFailure(error);
      }
    }
  }

  #change(state: 'attached' | 'detached' | 'cut'): void {
    this.#state = state;
    this.#changes.emit('change');
  }
}
