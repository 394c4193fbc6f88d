import type { Traits } from '../ir/diff/meaning.js';
import type { NodeKeys } from '../ir/workflow.js';
import { CALL_TIMEOUT_MS, MODEL_TIMEOUT_MS, type NodeType } from './node-type.js';

/** For the diff. A default that depends on what is called, as a tool's idempotence does, is not among these. */
export function traitsOf(spec: NodeType, config: NodeKeys): Traits {
  const speaks = spec.replyAt?.(config) !== undefined;
  if (spec.effect === 'none' || spec.effect === 'wait' || spec.effect === 'passes') {
    return { speaks, defaults: { idempotent: true, retry: { maxAttempts: 1 } } };
  }
  const idempotent = spec.idempotent ? undefined : spec.effect !== 'write';
  const defaults = {
    timeoutMs: spec.effect === 'model' ? MODEL_TIMEOUT_MS : CALL_TIMEOUT_MS,
    ...(idempotent !== undefined && { idempotent }),
    ...((config.idempotent ?? idempotent) && { retry: { maxAttempts: 2 } }),
  };
  return { speaks, defaults };
}
