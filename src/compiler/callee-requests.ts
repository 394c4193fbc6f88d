/**
 * The request that a waiting step sends to its callee, such as a remote agent. The step is `calling` until it has been
 * sent, and `waiting` from then on. Its wait is open throughout: a request that seemed to fail may have arrived after
 * all, and its answer must find the wait.
 */
import type { StepError } from '../base/errors.js';
import { failureOf } from './failure.js';
import { retryDelay } from './retry.js';
import type { Move, StepEnv } from './stages.js';

export function send({ host, node, step }: StepEnv): void {
  step.phase = 'calling';
  step.requests = (step.requests ?? 0) + 1;
  host.call(step, node);
}

/** The same request, as another attempt of the step. */
export function sendAgain({ host, node, step }: StepEnv, delayMs: number): void {
  step.attempts++;
  host.trace.attempting(step);
  host.trace.waiting(step);
  host.call(step, node, delayMs);
}

/** Gives a move only if sending has failed for good. */
export function afterSending(env: StepEnv, error: StepError | undefined): Move | undefined {
  const { host, node, step } = env;
  if (!error) return void (step.phase = 'waiting');
  const failure = failureOf(error, node.id);
  const delay = retryDelay(node, error, { failures: ++step.failures, idempotent: true });
  if (delay === undefined) return { to: 'giveUp', failure };
  host.trace.retrying(step, { error: failure });
  sendAgain(env, delay);
  return undefined;
}
