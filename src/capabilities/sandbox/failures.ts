import { StepError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { Ending } from './task.js';

/** `timeMs` is the time that the code was given: the deployment's limit, or the node's shorter `timeoutMs`. */
export function failureOf(ending: Exclude<Ending, { kind: 'returned' }>, timeMs: number, limits: Limits): StepError {
  switch (ending.kind) {
    case 'threw': {
      const where = ending.line === undefined ? '' : ` at line ${ending.line}`;
      return new StepError('CODE_FAILED', `The code threw${where}: ${ending.message}`, {
        hint: "Compare the code with the step's input in the trace, or add an `errorNext`.",
      });
    }
    case 'unsettled':
      return new StepError('CODE_FAILED', 'The code waits for a promise that nothing will settle.', {
        hint: 'The sandbox has no timers or network. Use a `wait` or a `tool` node for those.',
      });
    case 'notJson':
      return new StepError('CODE_RESULT_INVALID', `The code's result is not JSON: ${ending.message}.`, {
        hint: 'Return only text, finite numbers, true, false, null, and lists and plain objects of those.',
      });
    case 'outOfMemory':
      return new StepError(
        'LIMIT_EXCEEDED',
        `The code needs more than the limit of ${limits.codeMemoryBytes} bytes of memory (WEFT_LIMIT_CODE_MEMORY_BYTES).`,
        {
          hint: 'Give it less at a time, for example in a `loop`.',
        },
      );
    case 'outOfTime': {
      const hint = 'Look for a loop that never ends, or give it less at a time.';
      return timeMs < limits.codeMs
        ? new StepError('TIMEOUT', `The code did not finish within ${timeMs} ms.`, { hint, retryable: true })
        : new StepError('LIMIT_EXCEEDED', `The code ran longer than the limit of ${timeMs} ms (WEFT_LIMIT_CODE_MS).`, {
            hint,
          });
    }
  }
}
