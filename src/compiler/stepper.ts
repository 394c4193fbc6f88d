import type { StepError } from '../base/errors.js';
import { type Json, own } from '../base/json.js';
import { required } from '../base/required.js';
import { type WaitRequest, calleeOf } from '../nodes/node-type.js';
import { claimAwaited, forgetHandled, moveToBackground, outstandingIn, takeAwaited } from './background.js';
import { afterSending, send, sendAgain } from './callee-requests.js';
import { outcomeUnknown, stepLimit, timedOut, visitLimit } from './errors.js';
import { type Failure, StatedError, failureOf } from './failure.js';
import type { Answer, Ending, Host, StepEnd, StepPlace } from './host.js';
import { fillLoop, scheduleOf, variablesOf } from './passes.js';
import { Playback } from './playback.js';
import type { Program } from './program.js';
import type { Moment } from './recorded-step.js';
import { retryDelay } from './retry.js';
import { Router } from './router.js';
import { type Frame, type LiveStep, ROOT_FRAME, type RunState, passPrefix } from './run-state.js';
import { type Move, type StepEnv, attempt, conclude, concludeOverdue, endingWith, failedEnd } from './stages.js';

/**
 * Takes steps through their attempts, from ready to ended, and tells the router how each one left. It never waits:
 * a call or a wait is handed to the host and comes back as an answer, so that other branches go on meanwhile.
 * It keeps nothing of its own: a new one over the same state and ledger goes on where the last one stopped.
 */
export class Stepper {
  readonly #router: Router;
  readonly #playback?: Playback;
  /** All that follows from one beginning or one answer happens at one instant, and sees one moment. */
  #at: Date;
  #moment: Moment;
  /** A step that an answer ends is stamped with `#at`. Any other reads the clock again, and so has a duration. */
  #answering = false;

  constructor(
    private readonly program: Program,
    private readonly state: RunState,
    private readonly host: Host,
  ) {
    this.#router = new Router(program, state, {
      dropped: (step, status) => {
        if (status === 'SKIPPED') forgetHandled(this.#router.frameOf(step), step, host.ledger);
        this.#endStep(step, { status });
      },
      exhausted: (frame) => this.#onExhausted(frame),
    });
    this.#playback = host.recordings && new Playback(host.recordings, state, this.#router);
    this.#at = host.now();
    this.#moment = { now: this.#at };
    if (state.turns === 0) this.#router.openRun();
  }

  /** Begins the oldest ready step, or lets a postponed one have its turn. False if there is neither. */
  beginNext(): boolean {
    const { oldestReady } = this.#router;
    const step = this.#playback ? this.#playback.next(oldestReady) : oldestReady;
    if (!step) return false;
    const recorded = this.#playback?.of(step);
    if (!this.#router.takeReady(step)) {
      this.#tick(true, recorded?.ended);
      this.#make(step, required(this.#playback).resume(this.#env(step), this.#at));
      return true;
    }
    this.#tick(false, recorded?.began);
    const { id, maxVisits } = this.#router.nodeOf(step);
    const maxSteps = Math.min(this.program.workflow.limits.maxSteps ?? Infinity, this.program.language.limits.runSteps);

    if (++this.state.begun > maxSteps) {
      this.end({ error: stepLimit(maxSteps, id) });
      return true;
    }
    const mocked = recorded?.edit !== undefined || own(this.host.mocks, id) !== undefined;
    this.host.trace.began(this.#place(step, this.#at), mocked);
    if (step.visit > maxVisits) this.#fail(step, failureOf(visitLimit(maxVisits), id));
    else this.#attempt(step);
    return true;
  }

  /** Goes on with a step whose call or wait has ended. An answer for a step that has itself ended is ignored. */
  take(step: LiveStep, answer: Answer): void {
    if (!this.#router.isLive(step)) return;
    const entered = step.scope === undefined ? undefined : this.#playback?.of(step);
    this.#tick(true, entered?.ended);
    const env = this.#env(step);
    switch (answer.kind) {
      case 'result':
        return this.#make(step, conclude(env, entered?.amend(answer.result) ?? answer.result), answer.idempotent);
      case 'error':
        return this.#failAttempt(step, answer.error, answer.idempotent);
      case 'sent': {
        const move = step.phase === 'calling' ? afterSending(env, answer.error) : undefined;
        return move && this.#make(step, move);
      }
      case 'cutOff':
        if (step.phase !== 'calling') return;
        if (!answer.idempotent) return this.#fail(step, failureOf(outcomeUnknown(), env.node.id));
        this.host.trace.retrying(step, {});
        return calleeOf(env.node.spec) ? sendAgain(env, 0) : this.#attempt(step);
      case 'overdue':
        if (step.phase === 'backingOff') return this.#attempt(step);
        if (step.timesOut) return this.#failAttempt(step, timedOut(required(env.node.config.timeoutMs)), true);
        return this.#make(step, concludeOverdue(env));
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
    const env = this.#env(step);
    const frame = this.#router.frameOf(step);
    const loop = env.node.spec.flow === 'start' ? this.#router.loopOf(frame) : undefined;
    step.attempts++;
    this.host.trace.attempting(step);
    const given = loop && variablesOf(this.#env(loop), required(frame.iteration.at(-1)));
    const move = attempt(env, { given, edit: this.#playback?.of(step)?.edit });

    if (env.node.background && !step.background) {
      moveToBackground(frame, step, this.host.ledger);
      this.#router.leave(step, 'next');
      if (!this.#router.isLive(step)) return;
      // Another attempt would work out its inputs from a state that has moved on.
      if (move.to === 'fail') return this.#fail(step, failureOf(move.error, env.node.id), move.output);
    }
    const awaited = env.node.awaits === undefined ? undefined : (claimAwaited(env, frame) ?? 'nothing');
    if (move.to === 'wait' && (awaited === 'nothing' || awaited?.phase === 'ended')) return this.#takeAwaited(step);

    const next = this.#playback ? this.#playback.intercept(env, move, this.#at) : move;
    if (next) this.#make(step, next);
  }

  /** `idempotent` is of the call that has just answered, and decides whether a failure is retried by default. */
  #make(step: LiveStep, move: Move, idempotent = true): void {
    switch (move.to) {
      case 'call':
        step.phase = 'calling';
        return this.host.call(step, this.#router.nodeOf(step));
      case 'wait':
        step.phase = 'waiting';
        this.#wait(step, move.request);
        if (calleeOf(this.#router.nodeOf(step).spec)) send(this.#env(step));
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
      case 'giveUp':
        return this.#fail(step, move.failure, move.output);
      case 'failRun':
        return this.#failRun(step, move.failure);
    }
  }

  #wait(step: LiveStep, request: WaitRequest): void {
    const { timeoutMs } = this.#router.nodeOf(step).config;
    const timeoutAt = timeoutMs === undefined ? undefined : this.#after(timeoutMs);
    step.timesOut = timeoutAt && (!request.dueAt || timeoutAt < request.dueAt);
    this.host.wait(step, step.timesOut ? { ...request, dueAt: timeoutAt } : request);
  }

  #takeAwaited(step: LiveStep): void {
    const taken = takeAwaited(this.#env(step), this.#router.frameOf(step));
    if ('error' in taken) this.#fail(step, taken.error);
    else this.#complete(step, { to: 'complete', end: taken.end, stops: undefined });
  }

  #endInBackground(step: LiveStep, frame: Frame): void {
    step.phase = 'ended';
    for (const wait of Object.values(frame.steps)) {
      const isOpen = wait.phase === 'waiting' || wait.phase === 'held';
      if (wait.awaits === step.number && isOpen && this.#router.isLive(wait)) this.#takeAwaited(wait);
    }
    this.#router.review(frame);
  }

  #fillLoop(loop: LiveStep): void {
    const move = fillLoop(this.#env(loop), (index) => this.#router.openPass(loop, index));
    if (move) this.#make(loop, move);
  }

  #complete(step: LiveStep, { end, stops }: Move & { to: 'complete' }): void {
    const frame = this.#router.frameOf(step);
    this.#endStep(step, end);
    if (step.background) return this.#endInBackground(step, frame);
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

  /** Backs off for another attempt if the node's `retry` allows one. */
  #failAttempt(step: LiveStep, error: StepError, idempotent: boolean, output?: Json): void {
    const node = this.#router.nodeOf(step);
    const failure = failureOf(error, node.id);
    const delay = retryDelay(node, error, { failures: ++step.failures, idempotent });
    if (delay === undefined) return this.#fail(step, failure, output);

    this.#release(step);
    step.phase = 'backingOff';
    this.host.trace.retrying(step, { output, error: failure });
    // The next attempt of a loop may be on record too, and then it has been waited for.
    if (step.passes && step.attempts < (this.#playback?.of(step)?.attempts ?? 0)) this.#attempt(step);
    else this.host.wait(step, { kind: 'timer', dueAt: this.#after(delay) });
  }

  #fail(step: LiveStep, error: Failure, output?: Json): void {
    const env = this.#env(step);
    const frame = this.#router.frameOf(step);
    const end = failedEnd(env, error, output);
    this.#endStep(step, end);
    if (step.background) return this.#endInBackground(step, frame);
    if (end.exit) return this.#router.leave(step, end.exit);
    this.#router.remove(step);
    this.#closeFrame(frame, end.outcome?.error);
  }

  #failRun(step: LiveStep, error: Failure): void {
    this.#endStep(step, { status: 'FAILED', outcome: { error } });
    if (step.background) step.phase = 'ended';
    else this.#router.remove(step);
    this.end({ error });
  }

  #onExhausted(frame: Frame): void {
    const { error, unfinished } = outstandingIn(frame, this.host.ledger);
    const passes = this.#router.loopOf(frame)?.passes;
    if (error && passes) (passes.failed ??= []).push(required(frame.iteration.at(-1)));
    if (error || !unfinished) this.#closeFrame(frame, error);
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
    if (error && scheduleOf(this.#env(loop)).onError === 'fail') this.#failAttempt(loop, new StatedError(error), true);
    else this.#fillLoop(loop);
  }

  #endStep(step: LiveStep, end: StepEnd): void {
    this.#release(step);
    if (end.entry) this.host.ledger.apply(this.#router.nodeOf(step), step.frame, step.position, end.entry);
    this.host.trace.ended(this.#place(step, this.#answering ? this.#at : this.host.now()), end);
  }

  /** Lets go of what the step's attempt holds: its call, its wait or its passes. */
  #release(step: LiveStep): void {
    this.host.release(step);
    step.held = undefined;
    if (!step.passes) return;
    for (const pass of this.#router.passesOf(step)) {
      this.#router.close(pass);
      this.host.ledger.forgetPass(pass.key);
    }
    this.host.ledger.forgetLoop(passPrefix(step));
  }

  #env(step: LiveStep): StepEnv {
    return { program: this.program, host: this.host, node: this.#router.nodeOf(step), step, moment: this.#moment };
  }

  /** `recorded` is the moment that the step saw in an earlier run. */
  #tick(answering: boolean, recorded?: Moment): void {
    this.#answering = answering;
    this.#at = this.host.now();
    this.#moment = recorded ?? { now: this.#at };
  }

  /** Gives the step its number, if the trace has not seen it before. */
  #place(step: LiveStep, at: Date): StepPlace {
    step.number ||= ++this.state.numbered;
    return { nodeId: this.#router.nodeOf(step).id, iteration: this.#router.frameOf(step).iteration, at, ...step };
  }

  #after(ms: number): Date {
    return new Date(this.host.now().getTime() + ms);
  }
}
