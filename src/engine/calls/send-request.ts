import { setTimeout as delay } from 'node:timers/promises';
import type { Json } from '../../base/json.js';
import { required } from '../../base/required.js';
import { withinTime } from '../../base/within-time.js';
import { asStepError } from '../../compiler/failure.js';
import type { Answer } from '../../compiler/host.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { Wait } from '../../db/database.js';
import { calleeOf } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';

/** For the callee to take the request. The node's `timeoutMs` is for its answer. */
const SEND_TIMEOUT_MS = 10_000;

interface Request {
  step: LiveStep;
  node: PlannedNode;
  input: Json;
  /** Missing if there is nobody outside to ask. */
  wait: Wait | undefined;
  delayMs: number | undefined;
  signal: AbortSignal;
}

/** Sends the request of a wait that is committed, so that an answer can come at any moment, even before this returns. */
export async function sendRequest(
  ports: Ports,
  { step, node, input, wait, delayMs, signal }: Request,
): Promise<Answer> {
  if (!wait) return { step: step.number, kind: 'sent' };
  const { spec, config } = node;
  const callee = required(calleeOf(spec));
  const detached = callee.detached(config);
  // Under the key of a request that it has already answered, the callee would do nothing.
  const idempotencyKey = `${wait.runId}-${step.number}${step.requests === 1 ? '' : `-${step.requests}`}`;
  const call = { ...ports, config, input, idempotencyKey, waitId: detached ? undefined : wait.id };
  try {
    if (delayMs) await delay(delayMs, undefined, { signal });
    await withinTime(SEND_TIMEOUT_MS, (late) => callee.send({ ...call, signal: AbortSignal.any([signal, late]) }));
  } catch (error) {
    return { step: step.number, kind: 'sent', error: asStepError(error) };
  }
  return { step: step.number, ...(detached ? { kind: 'result', result: null, idempotent: true } : { kind: 'sent' }) };
}
