/** How a child run fails the step that waits for it, in a run and in a rehearsal alike. */
import type { UserError } from '../base/errors.js';
import type { WaitError } from './waits.js';

export function childTooDeep(limit: number): WaitError {
  const message = `Child runs would be nested deeper than the limit of ${limit} levels (WEFT_LIMIT_IR_DEPTH).`;
  return { code: 'LIMIT_EXCEEDED', message, hint: 'Look for workflows that call each other without end.' };
}

/** For what starting it has thrown. */
export function childRefused({ code, message, path }: UserError): WaitError {
  if (path === 'workflowId') {
    return { code, message: 'The child workflow has been deleted.', hint: 'Publish a version that does without it.' };
  }
  const hint = "Make `inputMapping` fit the child workflow's inputs.";
  return { code, message: `The child workflow refused its input. ${message}`, hint };
}

export function childFailed({ code, message, hint }: WaitError): WaitError {
  return { code, message: `Its child run failed. ${message}`, hint };
}

export function childCancelled(): WaitError {
  const hint = 'Add an `errorNext` to go on without it.';
  return { code: 'CHILD_CANCELLED', message: 'Its child run was cancelled.', hint };
}
