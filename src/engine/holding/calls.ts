import { required } from '../../base/required.js';
import { timedOut } from '../../compiler/errors.js';
import { asStepError } from '../../compiler/failure.js';
import type { Answer } from '../../compiler/host.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { CallNodeType, Report } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';
import type { Recorder } from '../journal/recorder.js';
import type { TextStream } from '../trace/masking/mask.js';
import { throttleProgress } from './progress.js';
import { setLongTimeout } from './timer.js';
import { batchTokens } from './tokens.js';

const MODEL_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 10_000;

interface Call {
  step: LiveStep;
  node: PlannedNode;
  controller: AbortController;
  idempotent?: boolean;
  tokenMask?: TextStream;
}

export interface CallParts {
  runId: string;
  ports: Ports;
  recorder: Recorder;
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
    for (const [number, call] of this.#calls) if (which === 'all' || call.idempotent) this.abort(number);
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
    const { recorder, ports, runId } = this.parts;
    const spec = callTypeOf(node);
    const { input = null, outcome } = recorder.stepOf(step);
    const { signal } = controller;

    const timeoutMs = node.config.timeoutMs ?? (spec.effect === 'model' ? MODEL_TIMEOUT_MS : CALL_TIMEOUT_MS);
    const timer = setLongTimeout(() => controller.abort(timedOut(timeoutMs)), timeoutMs);
    const { report, complete, close } = this.#reporter(call, () => spec.effect === 'model' && timer.refresh());
    // A node type that ignores its signal must not hold up the run.
    const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
    const previous = outcome?.error && { ...outcome.error, result: outcome.output };
    const context = { ...ports, config: node.config, input, signal, previous, report };

    try {
      const result = await Promise.race([
        aborted,
        spec.execute({ ...context, idempotencyKey: `${runId}-${step.number}` }),
      ]);
      complete();
      return { step: step.number, kind: 'result', result: result ?? null, idempotent };
    } catch (error) {
      return { step: step.number, kind: 'error', error: asStepError(error), idempotent };
    } finally {
      clearTimeout(timer);
      close();
    }
  }

  #reporter(call: Call, onSignOfLife: () => void): { report: Report; complete: () => void; close: () => void } {
    const { recorder } = this.parts;
    let open = true;
    const emit = (type: 'TOKEN' | 'PROGRESS') => (text: string) => {
      if (!this.#isWanted(call)) return;
      recorder.reportText(call.step, type, text);
      if (open) this.parts.onReport();
    };
    const tokens = batchTokens(emit('TOKEN'));
    const progress = throttleProgress(emit('PROGRESS'));
    return {
      report: {
        progress(text) {
          if (!open) return;
          onSignOfLife();
          progress.add(text);
        },
        token(text) {
          if (!open) return;
          onSignOfLife();
          tokens.add(call.tokenMask ? call.tokenMask.push(text) : text);
        },
        usage: (usage) => {
          if (this.#isWanted(call)) recorder.reportUsage(call.step, usage);
        },
      },
      // Not for a reply that broke off: what is held back may be the start of a sensitive value.
      complete: () => tokens.add(call.tokenMask?.end() ?? ''),
      close() {
        open = false;
        tokens.flush();
        progress.flush();
      },
    };
  }
}

function callTypeOf({ spec }: PlannedNode): CallNodeType {
  return required(spec.effect === 'read' || spec.effect === 'write' || spec.effect === 'model' ? spec : undefined);
}
