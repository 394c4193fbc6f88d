/** What holds for the call of a node, in a run and in a rehearsal alike. */
import type { Json } from '../base/json.js';
import { CALL_TIMEOUT_MS, type CallNodeType, MODEL_TIMEOUT_MS, type NodeType } from '../nodes/node-type.js';
import type { Ports } from '../nodes/ports.js';
import type { PlannedNode } from './program.js';

export function isCallType(spec: NodeType): spec is CallNodeType {
  return spec.effect === 'read' || spec.effect === 'write' || spec.effect === 'model';
}

export function timeoutOfCall({ spec, config }: PlannedNode): number {
  return config.timeoutMs ?? (spec.effect === 'model' ? MODEL_TIMEOUT_MS : CALL_TIMEOUT_MS);
}

/** The node's own word, or else that of its type. True for a node that makes no call. */
export async function isIdempotent({ spec, config }: PlannedNode, input: Json, ports: Ports): Promise<boolean> {
  if (!isCallType(spec)) return true;
  try {
    return config.idempotent ?? (await spec.idempotent?.({ config, input, ...ports })) ?? spec.effect !== 'write';
  } catch {
    // Such as a tool that no longer exists. The call itself will say so. A port never throws a database's error.
    return false;
  }
}
