import { inspect } from 'node:util';
import { STEP_ERROR, StepError } from '../../base/errors.js';
import { contract } from './contract.js';

/** Calls a function of a plugin that has to answer at once. */
export function callPlugin<Value>(name: string, call: () => Value): Value {
  let value: Value;
  try {
    value = call();
  } catch (thrown) {
    throw errorOf(thrown);
  }
  if (!(value instanceof Promise)) return value;
  // Left unhandled, its rejection would end the process.
  value.catch(() => {});
  throw new Error(`\`${name}\` cannot be async. Only a call can wait, which is a type whose effect is read or write.`);
}

/** JavaScript can throw anything, and what reaches the trace has to be text that it can store. */
export function errorOf(thrown: unknown): Error {
  if (!(thrown instanceof Error)) return new Error(typeof thrown === 'string' ? thrown : inspect(thrown));
  const stated = STEP_ERROR in thrown ? contract.stepError.safeParse(thrown).data : undefined;
  if (!stated) return new Error(typeof thrown.message === 'string' ? thrown.message : inspect(thrown.message));
  return thrown instanceof StepError ? thrown : new StepError(stated.code, stated.message, stated.options);
}
