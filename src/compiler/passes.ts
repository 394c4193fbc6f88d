import type { JsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { LoopNodeType, PassSchedule } from '../nodes/node-type.js';
import { passPrefix } from './run-state.js';
import { type Move, type Stage, caught, conclude, contextOf } from './stages.js';

/** Opens as many passes as the loop may have. Once none is open and none is left, it concludes the loop. */
export function fillLoop(stage: Stage, openPass: (index: number) => void): Move | undefined {
  const passes = required(stage.step.passes);
  const { count, concurrency } = scheduleOf(stage);
  const hasPass = (index: number) =>
    count === undefined ? loopOf(stage).continues?.({ ...contextOf(stage), index }) : index < count;

  const move = caught(() => {
    while (!passes.stopped && passes.open < concurrency && hasPass(passes.opened)) {
      passes.open++;
      openPass(passes.opened++);
    }
    return { to: 'loop' };
  });
  if (move.to === 'fail') return move;
  return passes.open === 0 ? conclude(stage, resultOf(stage)) : undefined;
}

export function scheduleOf(stage: Stage): PassSchedule {
  return loopOf(stage).schedule({ config: stage.node.config, input: stage.host.trace.inputOf(stage.step) ?? null });
}

export function variablesOf(stage: Stage, index: number): JsonObject {
  const input = stage.host.trace.inputOf(stage.step) ?? null;
  return loopOf(stage).variables({ config: stage.node.config, input, index });
}

function resultOf(stage: Stage): JsonObject {
  const { host, node, step } = stage;
  const { onError } = scheduleOf(stage);
  const failed = new Set(step.passes?.failed);
  const outputs = Array.from({ length: required(step.passes).opened }, (_, index) =>
    failed.has(index)
      ? undefined
      : host.ledger.outputOf({ frame: `${passPrefix(step)}${index}`, graph: required(node.body) }),
  );
  const results = outputs.flatMap((output) => output ?? (onError === 'null' ? [null] : []));
  return { results, count: results.length };
}

function loopOf({ node }: Stage): LoopNodeType {
  return required(node.spec.effect === 'passes' ? node.spec : undefined);
}
