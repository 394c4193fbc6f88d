import type { StepError } from '../base/errors.js';
import { type Json, own } from '../base/json.js';
import { required } from '../base/required.js';
import type { WaitRequest } from '../nodes/node-type.js';
import { outcomeUnknown, stepLimit, timedOut, visitLimit } from './errors.js';
import { type Failure, StatedError, failureOf } from './failure.js';
import type { Answer, Ending, Host, StepEnd, StepPlace } from './host.js';
import { fillLoop, scheduleOf, variablesOf } from './passes.js';
import type { Program } from './program.js';
import { retryDelay } from './retry.js';
import { Router } from './router.js';
import { type Frame, type LiveStep, ROOT_FRAME, type RunState, passPrefix } from './run-state.js';
import { type Move, type Stage, attempt, conclude, concludeOverdue, endingWith, failedEnd } from './stages.js';

/**
 * Takes steps through their attempts, from ready to ended, and tells the router how each one left. It never waits:
 * a call or a wait is handed to the host and comes back as an answer, so that other branches go on meanwhile.
 */
export class Stepper {
  readonly #router: Router;

  constructor(
    private readonly program: Program,
    private readonly state: RunState,
    private readonly host: Host,
  ) {
    this.#router = new Router(program, state, {
      dropped: (step, status) => this.#record(step, { status }),
      drained: (frame) => this.#closeFrame(frame),
    });
    if (state.turns === 0) this.#router.openRun();
  }

  /** Begins the oldest ready step. False if there is none. */
  beginNext(): boolean {
    const step = this.#router.takeReady();
    if (!step) return false;
    const { id, maxVisits } = this.#router.nodeOf(step);
    const maxSteps = Math.min(this.program.workflow.limits.maxSteps ?? Infinity, this.program.language.limits.runSteps);

    if (++this.state.begun > maxSteps) {
      this.end({ error: stepLimit(maxSteps, id) });
      return true;
    }
    this.host.trace.began(this.#place(step), own(this.host.mocks, id) !== undefined);
    if (step.visit > maxVisits) this.#fail(step, failureOf(visitLimit(maxVisits), id));
    else this.#attempt(step);
    return true;
  }

  take(step: LiveStep, answer: Answer): void {
    if (!this.#router.isLive(step)) return;
    const stage = this.#stage(step);
    switch (answer.kind) {
      case 'result':
        return this.#make(step, conclude(stage, answer.result), answer.idempotent);
      case 'error':
        return this.#failAttempt(step, answer.error, answer.idempotent);
      case 'cutOff':
        if (!answer.idempotent) return this.#fail(step, failureOf(outcomeUnknown(), stage.node.id));
        this.host.trace.retrying(step, {});
        return this.#attempt(step);
      case 'overdue':
        if (step.phase === 'backingOff') return this.#attempt(step);
        if (step.timesOut) return this.#failAttempt(step, timedOut(required(stage.node.config.timeoutMs)), true);
        return this.#make(step, concludeOverdue(stage));
    }
  }

  /** Ends the run, and terminates whatever is unfinished. */
  end(ending: Ending): void {
    const root = this.state.frames[ROOT_FRAME];
    if (!root) return;
    this.#router.close(root);
    this.host.finish(ending);
  }

  #attempt(step: LiveStep): void {
    const stage = this.#stage(step);
    const frame = this.#router.frameOf(step);
    const loop = stage.node.spec.flow === 'start' ? this.#router.loopOf(frame) : undefined;
    step.attempts++;
    this.host.trace.attempting(step);
    this.#make(step, attempt(stage, loop && variablesOf(this.#stage(loop), required(frame.iteration.at(-1)))));
  }

  #make(step: LiveStep, move: Move, idempotent = true): void {
    switch (move.to) {
      case 'call':
        step.phase = 'calling';
        return this.host.call(step, this.#router.nodeOf(step));
      case 'wait':
        step.phase = 'waiting';
        this.#wait(step, move.request);
        return this.host.trace.waiting(step);
      case 'loop':
        step.phase = 'looping';
        step.passes = { opened: 0, open: 0, stopped: false };
        if (this.#router.nodeOf(step).config.timeoutMs) this.#wait(step, { kind: 'timer' });
        return this.#fillLoop(step);
      case 'complete':
        return this.#complete(step, move);
      case 'fail':
        return this.#failAttempt(step, move.error, idempotent, move.output);
    }
  }

  #wait(step: LiveStep, request: WaitRequest): void {
    const { timeoutMs } = this.#router.nodeOf(step).config;
    const timeoutAt = timeoutMs === undefined ? undefined : this.#after(timeoutMs);
    step.timesOut = timeoutAt && (!request.dueAt || timeoutAt < request.dueAt);
    this.host.wait(step, step.timesOut ? { ...request, dueAt: timeoutAt } : request);
  }

  #fillLoop(loop: LiveStep): void {
    const move = fillLoop(this.#stage(loop), (index) => this.#router.openPass(loop, index));
    if (move) this.#make(loop, move);
  }

  #complete(step: LiveStep, { end, stops }: Move & { to: 'complete' }): void {
    const frame = this.#router.frameOf(step);
    this.#record(step, end);
    if (stops === 'run') {
      const { graph } = this.#router.nodeOf(step);
      const ending = endingWith(() =>
        this.host.ledger.resolveYield({ frame: frame.key, graph }, end.entry?.yields ?? {}),
      );
      this.#router.remove(step);
      return this.end(ending);
    }
    const loop = this.#router.loopOf(frame);
    if (stops === 'loop' && loop?.passes) loop.passes.stopped = true;
    this.#router.leave(step, end.exit);
  }

  #failAttempt(step: LiveStep, error: StepError, idempotent: boolean, output?: Json): void {
    const node = this.#router.nodeOf(step);
    const failure = failureOf(error, node.id);
    const delay = retryDelay(node, error, { failures: ++step.failures, idempotent });
    if (delay === undefined) return this.#fail(step, failure, output);

    this.#release(step);
    step.phase = 'backingOff';
    this.host.trace.retrying(step, { output, error: failure });
    this.host.wait(step, { kind: 'timer', dueAt: this.#after(delay) });
  }

  #fail(step: LiveStep, error: Failure, output?: Json): void {
    const stage = this.#stage(step);
    const frame = this.#router.frameOf(step);
    const end = failedEnd(stage, error, output);
    this.#record(step, end);
    if (end.exit) return this.#router.leave(step, end.exit);
    this.#router.remove(step);
    this.#closeFrame(frame, end.outcome?.error);
  }

  #closeFrame(frame: Frame, error?: Failure): void {
    const loop = this.#router.loopOf(frame);
    if (!loop) {
      const graph = required(this.program.graphs[0]);
      return this.end(
        error ? { error } : endingWith(() => this.host.ledger.outputOf({ frame: frame.key, graph }) ?? {}),
      );
    }
    this.#router.close(frame);
    this.host.ledger.forgetPass(frame.key);
    required(loop.passes).open--;
    if (error && scheduleOf(this.#stage(loop)).onError === 'fail')
      this.#failAttempt(loop, new StatedError(error), true);
    else this.#fillLoop(loop);
  }

  #record(step: LiveStep, end: StepEnd): void {
    this.#release(step);
    if (end.entry) this.host.ledger.apply(this.#router.nodeOf(step), step.frame, step.position, end.entry);
    this.host.trace.ended(this.#place(step), end);
  }

  /** Lets go of what the step's attempt holds: its call, its wait or its passes. */
  #release(step: LiveStep): void {
    this.host.release(step);
    if (!step.passes) return;
    for (const pass of this.#router.passesOf(step)) {
      this.#router.close(pass);
      this.host.ledger.forgetPass(pass.key);
    }
    this.host.ledger.forgetLoop(passPrefix(step));
  }

  #stage(step: LiveStep): Stage {
    return { program: this.program, host: this.host, node: this.#router.nodeOf(step), step };
  }

  /** Gives the step its number, if the trace has not seen it before. */
  #place(step: LiveStep): StepPlace {
    step.number ||= ++this.state.numbered;
    return { ...step, nodeId: this.#router.nodeOf(step).id, iteration: this.#router.frameOf(step).iteration };
  }

  #after(ms: number): Date {
    return new Date(this.host.now().getTime() + ms);
  }
}
