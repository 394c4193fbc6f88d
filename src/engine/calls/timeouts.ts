import { timedOut } from '../../compiler/errors.js';
import { setLongTimeout } from '../long-timeout.js';

/** The timeout of one attempt, and those of its parts. The attempt's own stands still while any part is under way. */
export class Timeouts {
  readonly #ofParts = new Set<NodeJS.Timeout>();
  #own?: NodeJS.Timeout;
  #pauses = 0;

  constructor(
    private readonly attempt: AbortController,
    private readonly timeoutMs: number,
    /** False while the run is between holds, for which the call may be waiting. `refresh` follows that. */
    private readonly count: () => boolean,
  ) {
    this.#own = this.#abortAfter(attempt, timeoutMs);
  }

  refresh(): void {
    for (const timer of [this.#own, ...this.#ofParts]) timer?.refresh();
  }

  /** The attempt's timeout begins afresh afterwards. */
  async pausedDuring<Result>(work: () => Promise<Result>): Promise<Result> {
    this.pause();
    try {
      return await work();
    } finally {
      if (--this.#pauses === 0) this.#own = this.#abortAfter(this.attempt, this.timeoutMs);
    }
  }

  async timed<Result>(work: (signal: AbortSignal) => Promise<Result>, timeoutMs = this.timeoutMs): Promise<Result> {
    const { signal } = this.attempt;
    signal.throwIfAborted();
    const part = new AbortController();
    const follow = () => part.abort(signal.reason);
    const timer = this.#abortAfter(part, timeoutMs);
    signal.addEventListener('abort', follow);
    this.#ofParts.add(timer);
    try {
      return await this.pausedDuring(() => untilAborted(part.signal, work));
    } finally {
      signal.removeEventListener('abort', follow);
      this.#ofParts.delete(timer);
      clearTimeout(timer);
    }
  }

  pause(): void {
    this.#pauses++;
    clearTimeout(this.#own);
    this.#own = undefined;
  }

  #abortAfter(controller: AbortController, timeoutMs: number): NodeJS.Timeout {
    return setLongTimeout(() => this.count() && controller.abort(timedOut(timeoutMs)), timeoutMs);
  }
}

/** Work that ignores its signal must not hold up the run. */
export function untilAborted<Result>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>) {
  const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  return Promise.race([aborted, work(signal)]);
}
