import { ensure } from '../../base/ensure.js';
import type { StepError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { partOutcomeUnknown } from '../../compiler/errors.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { PartOptions } from '../../nodes/node-type.js';
import type { HoldHandle, CurrentHold } from './current-hold.js';
import type { Timeouts } from './timeouts.js';

interface Attempt {
  step: LiveStep;
  signal: AbortSignal;
  idempotencyKey: string;
  currentHold: CurrentHold;
  /** The time that Weft takes to commit is not the step's. */
  timeouts: Timeouts;
  onToolCall(tool: string): void;
  onRecorded(): Promise<void> | void;
  /** Nothing that may not be repeated is under way any more. */
  onSettled(): void;
}

/**
 * The parts of one attempt that happen once for the whole step. One that may not be repeated has its intent committed
 * before it begins, so any later attempt finds its result, or else knows that it may have taken effect.
 */
export class StepParts {
  #recorded?: Promise<Map<string, Json | undefined>>;
  readonly #begun = new Map<string, Promise<Json>>();
  /** What an error calls each part that has an intent and no result. */
  readonly #unsettled = new Map<string, string>();

  constructor(private readonly attempt: Attempt) {}

  get unsettled(): boolean {
    return this.#unsettled.size > 0;
  }

  /** However the attempt has failed, it may not be tried again if a part is left in doubt. */
  failureAfter(cause: StepError): StepError {
    const [subject] = this.#unsettled.values();
    return subject === undefined ? cause : partOutcomeUnknown(subject, cause.message);
  }

  async recall(name: string): Promise<Json | undefined> {
    return (await this.#read()).get(keyOf(name));
  }

  once(name: string, options: PartOptions, work: (idempotencyKey: string) => Promise<Json>): Promise<Json> {
    const key = keyOf(name);
    return ensure(this.#begun, key, () => this.#do(key, options, work).finally(() => this.#begun.delete(key)));
  }

  async #do(key: string, { idempotent, tool }: PartOptions, work: (key: string) => Promise<Json>): Promise<Json> {
    const { signal, idempotencyKey } = this.attempt;
    const subject = tool === undefined ? `Its part "${decodeURIComponent(key)}"` : `Its call of the tool "${tool}"`;
    const recorded = await this.#read();
    const known = recorded.get(key);
    if (known !== undefined) return known;
    if (recorded.has(key)) throw partOutcomeUnknown(subject, 'The worker stopped during it.');

    signal.throwIfAborted();
    if (!idempotent) {
      this.#unsettled.set(key, subject);
      await this.#write(key, undefined);
      signal.throwIfAborted();
    }
    const result = (await work(`${idempotencyKey}-${key}`)) ?? null;
    signal.throwIfAborted();
    await this.#write(key, result, tool);
    await this.attempt.onRecorded();
    if (this.#unsettled.delete(key) && !this.unsettled) this.attempt.onSettled();
    return result;
  }

  #read(): Promise<Map<string, Json | undefined>> {
    const { step } = this.attempt;
    this.#recorded ??=
      step.attempts === 1 ? Promise.resolve(new Map()) : this.#retryAcrossHolds(({ store }) => store.read(step.number));
    return this.#recorded;
  }

  async #write(key: string, result: Json | undefined, tool?: string): Promise<void> {
    const { number } = this.attempt.step;
    await this.#retryAcrossHolds(async ({ store }, again) => {
      // A commit that seemed to fail may have gone through, with its event.
      if (again && (await store.read(number)).get(key) !== undefined) return;
      if (tool !== undefined) this.attempt.onToolCall(tool);
      await store.write(number, key, result);
    });
    (await this.#read()).set(key, result);
  }

  #retryAcrossHolds<Result>(work: (hold: HoldHandle, again: boolean) => Promise<Result>): Promise<Result> {
    const { currentHold, signal, timeouts } = this.attempt;
    return timeouts.pausedDuring(() => currentHold.retryAcrossHolds(work, signal));
  }
}

/** A name goes into a header and a text column. */
function keyOf(name: string): string {
  return encodeURIComponent(name.toWellFormed());
}
