import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { required } from '../../base/required.js';
import { asStepError } from '../../compiler/failure.js';
import type { Answer } from '../../compiler/host.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { CallContext, CallNodeType } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';
import type { PartStore } from '../journal/part-store.js';
import type { Recorder } from '../journal/recorder.js';
import type { TextStream } from '../trace/masking/mask.js';
import { type Reporter, createReporter } from './reporter.js';
import { StepParts } from './step-parts.js';
import { Timeouts, untilAborted } from './timeouts.js';

const MODEL_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 10_000;

interface Call {
  step: LiveStep;
  node: PlannedNode;
  controller: AbortController;
  idempotent?: boolean;
  tokenMask?: TextStream;
  stepParts?: StepParts;
  /** It is to be aborted as soon as nothing that may not be repeated is under way in it. */
  hurried?: boolean;
}

export interface CallParts {
  runId: string;
  ports: Ports;
  limits: Limits;
  recorder: Recorder;
  store: PartStore;
  /** Only for a run with sensitive fields. */
  maskTokens?(node: PlannedNode): Promise<TextStream | undefined>;
  /** A call has reported something that a subscriber wants now. */
  onReport(): void;
  onAnswer(answer: Answer): void;
  /** A fault of Weft's own, which must not be taken for the step's. */
  onFailure(error: unknown): void;
}

/**
 * The calls of one held run. A call is launched only once the checkpoint that shows it under way is committed: that is
 * its intent, by which a later worker knows that it may have been made.
 */
export class Calls {
  readonly #calls = new Map<number, Call>();
  #unlaunched: Call[] = [];

  constructor(private readonly parts: CallParts) {}

  get busy(): boolean {
    return this.#calls.size > 0;
  }

  request(step: LiveStep, node: PlannedNode): void {
    this.#unlaunched.push(this.#add(step, node));
  }

  launch(): void {
    const calls = this.#unlaunched.filter((call) => this.#isWanted(call));
    this.#unlaunched = [];
    for (const call of calls) this.#answer(call, (idempotent) => this.#execute(call, idempotent));
  }

  /** Answers for a call that an earlier worker left under way. */
  recover(step: LiveStep, node: PlannedNode): void {
    this.#answer(this.#add(step, node), async (idempotent) => ({ step: step.number, kind: 'cutOff', idempotent }));
  }

  abort(stepNumber: number): void {
    const call = this.#calls.get(stepNumber);
    this.#calls.delete(stepNumber);
    call?.controller.abort();
  }

  abortAll(which: 'all' | 'idempotent'): void {
    for (const [number, call] of this.#calls) {
      if (which === 'all' || (call.idempotent && !call.stepParts?.unsettled)) this.abort(number);
      else call.hurried = call.idempotent;
    }
  }

  #add(step: LiveStep, node: PlannedNode): Call {
    const call = { step, node, controller: new AbortController() };
    this.#calls.set(step.number, call);
    return call;
  }

  #isWanted(call: Call): boolean {
    return this.#calls.get(call.step.number) === call;
  }

  #answer(call: Call, find: (idempotent: boolean) => Promise<Answer>): void {
    const run = async () => {
      call.idempotent = await this.#isIdempotent(call);
      call.tokenMask = await this.parts.maskTokens?.(call.node);
      const answer = this.#isWanted(call) ? await find(call.idempotent) : undefined;
      if (!answer || !this.#isWanted(call)) return;
      this.#calls.delete(call.step.number);
      this.parts.onAnswer(answer);
    };
    run().catch((error: unknown) => this.parts.onFailure(error));
  }

  async #isIdempotent({ step, node }: Call): Promise<boolean> {
    const { config } = node;
    const spec = callTypeOf(node);
    const input = this.parts.recorder.inputOf(step) ?? null;
    try {
      return (
        config.idempotent ??
        (await spec.idempotent?.({ ...this.parts.ports, config, input })) ??
        spec.effect !== 'write'
      );
    } catch {
      // Such as a tool that no longer exists. The call itself will say so.
      return false;
    }
  }

  async #execute(call: Call, idempotent: boolean): Promise<Answer> {
    const { step, node, controller } = call;
    const { recorder, ports, limits, store, runId } = this.parts;
    const spec = callTypeOf(node);
    const { input = null, outcome } = recorder.stepOf(step);
    const attempt = { signal: controller.signal, idempotencyKey: `${runId}-${step.number}` };

    const timeoutMs = node.config.timeoutMs ?? (spec.effect === 'model' ? MODEL_TIMEOUT_MS : CALL_TIMEOUT_MS);
    const timeouts = new Timeouts(controller, timeoutMs);
    const reporter = this.#reporter(call, () => spec.effect === 'model' && timeouts.refresh());
    const stepParts = new StepParts({
      ...attempt,
      step,
      store,
      timeouts,
      onToolCall(tool) {
        reporter.flushTokens();
        recorder.reportText(step, 'TOOL_CALL', tool);
      },
      onSettled: () => call.hurried && this.abort(step.number),
    });
    call.stepParts = stepParts;
    const context: CallContext<unknown, Json> = {
      ...ports,
      ...attempt,
      config: node.config,
      input,
      limits,
      previous: outcome?.error && { ...outcome.error, result: outcome.output },
      report: reporter.report,
      timed: (work, ms) => timeouts.timed(work, ms),
      // What is recorded under a name came from the same node type's work.
      once: (name, options, work) => stepParts.once(name, options, work) as ReturnType<typeof work>,
      recall: <Result>(name: string) => stepParts.recall(name) as Promise<Result | undefined>,
    };

    try {
      const result = await untilAborted(attempt.signal, () => spec.execute(context));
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

  #reporter(call: Call, onSignOfLife: () => void): Reporter {
    const { recorder } = this.parts;
    return createReporter({
      tokenMask: call.tokenMask,
      onText: (type, text) => this.#isWanted(call) && recorder.reportText(call.step, type, text),
      onNews: () => this.#isWanted(call) && this.parts.onReport(),
      onUsage: (usage) => recorder.reportUsage(call.step, usage),
      onSignOfLife,
    });
  }
}

function callTypeOf({ spec }: PlannedNode): CallNodeType {
  return required(spec.effect === 'read' || spec.effect === 'write' || spec.effect === 'model' ? spec : undefined);
}
