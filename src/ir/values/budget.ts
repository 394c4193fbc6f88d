import { StepError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';

const BYTES_PER_ITEM = 8;

/**
 * What working out one value or mapping may take in all. Each template, function and path has bounds of its own, but a
 * node may hold thousands of them, and nothing else runs in the process until the last is done.
 */
export class Budget {
  #bytes = 0;
  #ms = 0;
  #lastAt = performance.now();

  constructor(private readonly limits: Limits) {}

  /** Counts a text or a list that was just made, and the time since the last. A list's items were there before. */
  count<Made extends Json>(made: Made): Made {
    this.spend(typeof made === 'string' ? made.length : Array.isArray(made) ? made.length * BYTES_PER_ITEM : 0);
    return made;
  }

  spend(bytes: number): void {
    const { evaluationBytes, evaluationMs } = this.limits;
    const now = performance.now();
    // No one piece counts for more than half, since the process may have been frozen during it.
    this.#ms += Math.min(now - this.#lastAt, evaluationMs / 2);
    this.#lastAt = now;
    this.#bytes += bytes;
    if (this.#bytes > evaluationBytes) throw exceeded(`${evaluationBytes} bytes (WEFT_LIMIT_EVALUATION_BYTES)`);
    if (this.#ms > evaluationMs) throw exceeded(`${evaluationMs} ms (WEFT_LIMIT_EVALUATION_MS)`);
  }
}

function exceeded(limit: string): StepError {
  return new StepError('LIMIT_EXCEEDED', `Working out its values takes more than the limit of ${limit}.`, {
    hint: 'Use only the part of the data that the step needs, or spread the work over several steps.',
  });
}
