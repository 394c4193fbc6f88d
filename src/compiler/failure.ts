import { StepError, messageOf } from '../base/errors.js';

/** Why a step or a run failed, as the trace shows it. */
export type Failure = {
  code: string;
  message: string;
  hint: string | null;
  nodeId: string | null;
};

/** An error whose message is complete as it is. */
export class StatedError extends StepError {
  constructor(
    readonly failure: Failure,
    retryable = false,
  ) {
    super(failure.code, failure.message, { retryable });
  }
}

export function asStepError(error: unknown): StepError {
  if (error instanceof StepError) return error;
  return new StepError('NODE_ERROR', messageOf(error), {
    hint: 'The code of this node type threw an error. Show it to the developer who provides the type.',
  });
}

export function failureOf(error: StepError, nodeId: string): Failure {
  if (error instanceof StatedError) return error.failure;
  const message = error.options.verbatim ? error.message : `Step "${nodeId}" failed: ${error.message}`;
  return { code: error.code, message, hint: error.options.hint ?? null, nodeId };
}
