import type { JsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { LoopNodeType, PassSchedule } from '../nodes/node-type.js';
import { passPrefix } from './run-state.js';
import { type Move, type StepEnv, caught, conclude, contextOf } from './stages.js';

/** Opens as many passes as the loop may have. Once none is open and none is left, it concludes the loop. */
export function fillLoop(env: StepEnv, openPass: (index: number) => void): Move | undefined {
  const passes = required(env.step.passes);
  const { count, concurrency } = scheduleOf(env);
  const hasPass = (index: number) =>
    count === undefined ? loopOf(env).continues?.({ ...contextOf(env), index }) : index < count;

  const move = caught(() => {
    while (!passes.stopped && passes.open < concurrency && hasPass(passes.opened)) {
      passes.open++;
      openPass(passes.opened++);
    }
    return { to: 'loop' };
  });
  if (move.to === 'fail') return move;
  return passes.open === 0 ? conclude(env, resultOf(env)) : undefined;
}

export function scheduleOf(env: StepEnv): PassSchedule {
  return loopOf(env).schedule({ config: env.node.config, input: env.host.trace.inputOf(env.step) ?? null });
}

export function variablesOf(env: StepEnv, index: number): JsonObject {
  const input = env.host.trace.inputOf(env.step) ?? null;
  return loopOf(env).variables({ config: env.node.config, input, index });
}

function resultOf(env: StepEnv): JsonObject {
  const { host, node, step } = env;
  const { onError } = scheduleOf(env);
  const failed = new Set(step.passes?.failed);
  const outputs = Array.from({ length: required(step.passes).opened }, (_, index) =>
    failed.has(index)
      ? undefined
      : host.ledger.outputOf({ frame: `${passPrefix(step)}${index}`, graph: required(node.body) }),
  );
  const results = outputs.flatMap((output) => output ?? (onError === 'null' ? [null] : []));
  return { results, count: results.length };
}

function loopOf({ node }: StepEnv): LoopNodeType {
  return required(node.spec.effect === 'passes' ? node.spec : undefined);
}
