import type { StepError } from '../base/errors.js';
import { DEFAULT_BACKOFF_MS } from '../ir/document.js';
import { isCallType } from './call-rules.js';
import type { PlannedNode } from './program.js';

const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_RETRY_AFTER_MS = 24 * 60 * 60 * 1000;

/** How long to wait before the next attempt, or undefined if there is to be none. */
export function retryDelay(
  { config, spec }: PlannedNode,
  error: StepError,
  { failures, idempotent }: { failures: number; idempotent: boolean },
): number | undefined {
  const {
    maxAttempts = isCallType(spec) && idempotent ? 2 : 1,
    backoffMs = DEFAULT_BACKOFF_MS,
    on,
  } = config.retry ?? {};
  const { retryable, final, status, retryAfterMs = 0 } = error.options;
  const wanted = on ? on.some((cause) => cause === error.code || String(cause) === String(status)) : retryable;
  if (!wanted || final || failures >= maxAttempts) return undefined;

  const doubled = Math.min(backoffMs * 2 ** Math.min(failures - 1, 30), Math.max(backoffMs, LONGEST_BACKOFF_MS));
  return Math.max(doubled, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
}
