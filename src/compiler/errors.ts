import { StepError } from '../base/errors.js';
import type { Failure } from './failure.js';

export function visitLimit(maxVisits: number): StepError {
  return new StepError('VISIT_LIMIT', `It has already run ${maxVisits} times, which is its \`maxVisits\`.`, {
    hint: 'Check the condition that leaves this cycle, or raise `maxVisits`.',
  });
}

export function outcomeUnknown(): StepError {
  return new StepError(
    'OUTCOME_UNKNOWN',
    'Its call was under way when the worker stopped. It may or may not have taken effect, and was not repeated.',
    { hint: 'Look at the service that it called. If the call is safe to repeat, mark it `idempotent`.' },
  );
}

export function partOutcomeUnknown(subject: string, cause: string): StepError {
  return new StepError(
    'OUTCOME_UNKNOWN',
    `${subject} may or may not have taken effect, and was not repeated. ${cause}`,
    {
      hint: 'Look at the service that it called. If the call is safe to repeat, have it registered as `idempotent`.',
      final: true,
    },
  );
}

export function timedOut(timeoutMs: number): StepError {
  return new StepError('TIMEOUT', `It got no answer within ${timeoutMs} ms.`, {
    hint: 'Raise its `timeoutMs`, or add a `retry` or an `errorNext`.',
    retryable: true,
  });
}

export function stepLimit(maxSteps: number, nodeId: string): Failure {
  return {
    code: 'STEP_LIMIT',
    message: `The run reached its limit of ${maxSteps} steps at "${nodeId}".`,
    hint: 'Look for a cycle or a loop that runs longer than it should, or raise `limits.maxSteps`, up to WEFT_LIMIT_RUN_STEPS.',
    nodeId,
  };
}

export function runTimeout(timeoutMs: number): Failure {
  return {
    code: 'RUN_TIMEOUT',
    message: `The run reached its limit of ${timeoutMs} ms of running time.`,
    hint: 'Look for the slow step in the trace, or raise `limits.timeoutMs`.',
    nodeId: null,
  };
}
