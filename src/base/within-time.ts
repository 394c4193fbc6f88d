import { StepError } from './errors.js';

/** For a call that no step times. Its signal aborts with a `TIMEOUT` after `ms`. */
export async function withinTime<T>(ms: number, call: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const late = () => new StepError('TIMEOUT', `There was no answer within ${ms} ms.`, { retryable: true });
  const timer = setTimeout(() => controller.abort(late()), ms);
  try {
    return await call(controller.signal);
  } finally {
    clearTimeout(timer);
  }
}
