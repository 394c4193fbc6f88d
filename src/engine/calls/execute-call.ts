import type { Json } from '../../base/json.js';
import { required } from '../../base/required.js';
import { isCallType, timeoutOfCall } from '../../compiler/call-rules.js';
import { asStepError } from '../../compiler/failure.js';
import type { Answer } from '../../compiler/host.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { CallContext } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';
import type { EngineServices } from '../services.js';
import type { TextStream } from '../trace/masking/mask.js';
import type { CurrentHold } from './current-hold.js';
import { createReporter } from './reporter.js';
import { StepParts } from './step-parts.js';
import { Timeouts, untilAborted } from './timeouts.js';

/** One attempt of a step that calls. */
export interface Call {
  /** As it was when the call was requested. */
  step: LiveStep;
  node: PlannedNode;
  controller: AbortController;
  delayMs?: number;
  idempotent?: boolean;
  timeouts?: Timeouts;
  stepParts?: StepParts;
  /** It is to be aborted as soon as nothing that may not be repeated is under way in it. */
  hurried?: boolean;
}

interface Surroundings {
  services: EngineServices;
  runId: string;
  ports: Ports;
  currentHold: CurrentHold;
  tokenMask: TextStream | undefined;
  isWanted(this: void): boolean;
  /** Nothing that may not be repeated is under way in it any more. */
  onSettled(this: void): void;
}

export async function executeCall(call: Call, idempotent: boolean, around: Surroundings): Promise<Answer> {
  const { step, node, controller } = call;
  const { services, runId, ports, currentHold, tokenMask, isWanted, onSettled } = around;
  const spec = required(isCallType(node.spec) ? node.spec : undefined);
  const { input = null, outcome } = currentHold.latest.trace.stepOf(step);
  const { signal } = controller;
  const idempotencyKey = `${runId}-${step.number}`;

  const timeouts = new Timeouts(controller, timeoutOfCall(node), () => currentHold.attached);
  const reporter = createReporter({
    tokenMask,
    onText: (type, text) => isWanted() && currentHold.latest.trace.reportText(step, type, text),
    onNews: () => isWanted() && currentHold.attached && currentHold.latest.onReport(),
    onUsage: (usage) => currentHold.latest.trace.reportUsage(step, usage),
    onSignOfLife: () => spec.effect === 'model' && timeouts.refresh(),
  });
  const stepParts = new StepParts({
    signal,
    idempotencyKey,
    step,
    currentHold,
    timeouts,
    onToolCall(tool) {
      reporter.flushTokens();
      if (isWanted()) currentHold.latest.trace.reportText(step, 'TOOL_CALL', tool);
    },
    onRecorded: () => services.onFaultPoint?.('afterPart', runId),
    onSettled,
  });
  Object.assign(call, { timeouts, stepParts });
  const own: Omit<CallContext<unknown, Json>, keyof Ports> = {
    signal,
    idempotencyKey,
    config: node.config,
    input,
    limits: services.language.limits,
    previous: outcome?.error && { ...outcome.error, result: outcome.output },
    report: reporter.report,
    timed: (work, ms) => timeouts.timed(work, ms),
    // What is recorded under a name came from the same node type's work.
    once: (name, options, work) => stepParts.once(name, options, work) as ReturnType<typeof work>,
    recall: <Result>(name: string) => stepParts.recall(name) as Promise<Result | undefined>,
  };

  try {
    const result = await untilAborted(signal, () => spec.execute(Object.assign(own, ports)));
    reporter.complete();
    return { step: step.number, kind: 'result', result: result ?? null, idempotent };
  } catch (error) {
    // Parts that it has left under way must not begin anything beside the next attempt.
    controller.abort();
    return { step: step.number, kind: 'error', error: stepParts.failureAfter(asStepError(error)), idempotent };
  } finally {
    timeouts.pause();
    reporter.close();
  }
}
