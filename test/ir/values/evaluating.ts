import { StepError } from '../../../src/base/errors.js';
import { defaultLimits } from '../../../src/base/limits.js';
import { createResolver } from '../../../src/ir/values/resolver.js';

export function resolve(source, state = {}, limits = {}) {
  return createResolver(state, undefined, { ...defaultLimits, ...limits }).value(source);
}

/** The `StepError` that `work` throws. Anything else fails the test. */
export function failureOf(work) {
  let result;
  try {
    result = work();
  } catch (error) {
    if (error instanceof StepError) return error;
    throw error;
  }
  throw new Error(`Expected a failure, and got ${JSON.stringify(result)}`);
}

export function nested(depth, leaf = 1) {
  return Array.from({ length: depth }).reduce((inner) => ({ a: inner }), leaf);
}
