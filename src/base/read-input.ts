import { UserError, messageOf } from './errors.js';
import { describeDepth, isFarTooDeep } from './json-depth.js';
import type { Json } from './json.js';
import type { Limits } from './limits.js';
import { findRepeatedKey } from './repeated-key.js';

/**
 * A run's input or a form's values, as JSON text. `subject` starts the message of a refusal, which has the `code`
 * unless a limit is its cause. A number that this rounds is past 2^53, and `acceptFields` refuses those.
 */
export function readInput(saved: string, subject: string, limits: Limits, code = 'INPUT_INVALID'): Json {
  const text = saved.replace(/^\uFEFF/, '');
  if (isFarTooDeep(text, limits))
    throw new UserError('LIMIT_EXCEEDED', `${subject} ${describeDepth(limits)}.`, 'input');
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch (error) {
    const advice = 'Put keys and text in straight double quotes, and leave out comments and a last comma.';
    throw new UserError(code, `${subject} is not JSON: ${messageOf(error)}. ${advice}`);
  }
  const key = findRepeatedKey(text);
  if (key !== undefined)
    throw new UserError(code, `${subject} has the key ${JSON.stringify(key.slice(0, 80))} twice. Remove one.`);
  return value;
}
