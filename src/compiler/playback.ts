/**
 * Going through an earlier run again, as a fork or a replay does.
 *
 * - A step is matched by its place, and sees the clock and the `sys` that it saw then.
 * - One that has an answer on record is postponed, as `held`, until that answer's turn. Steps thus begin and end in the
 *   recorded order, so every race has the same winner.
 * - While a step *leads*, nothing else begins: its real work takes the place of one turn in that order.
 */
import { required } from '../base/required.js';
import { canMove } from './can-move.js';
import { timedOut } from './errors.js';
import { failureOf } from './failure.js';
import { LAST, type Leg, type RecordedStep, type RecordingLookup, type Verdict, keyOfPlace } from './recorded-step.js';
import type { Router } from './router.js';
import { type LiveStep, type RunState, liveSteps } from './run-state.js';
import { type Move, type StepEnv, attempt, conclude, concludeOverdue } from './stages.js';

/** Finds the steps of a run among its recordings, and keeps their turns. */
export class Playback {
  /** The next is last. One that has been let go since stays until it comes up. */
  readonly #postponed: { step: LiveStep; held: NonNullable<LiveStep['held']> }[] = [];
  #leader?: LiveStep;

  constructor(
    private readonly recordings: RecordingLookup,
    private readonly state: RunState,
    private readonly router: Router,
  ) {
    for (const step of liveSteps(state)) {
      if (step.held) this.#postpone(step, step.held);
      if (step.leads) this.#lead(step);
    }
  }

  of(step: LiveStep): RecordedStep | undefined {
    const legOf = (one: LiveStep): Leg => ({ nodeId: this.router.nodeOf(one).id, visit: one.visit });
    const place = [legOf(step)];
    for (let frame = this.router.frameOf(step), loop; (loop = this.router.loopOf(frame));) {
      place.unshift({ ...legOf(loop), attempt: loop.attempts, pass: required(frame.iteration.at(-1)) });
      frame = this.router.frameOf(loop);
    }
    return this.recordings(keyOfPlace(place));
  }

  /** Whose turn it is: a postponed step's, that of the oldest ready step, or nobody's. */
  next(ready: LiveStep | undefined): LiveStep | undefined {
    if (this.#leader && this.router.isLive(this.#leader)) return undefined;
    let first;
    while ((first = this.#postponed.at(-1)) && first.step.held !== first.held) this.#postponed.pop();
    if (!first) return ready;
    if (ready) return first.held.turn < (this.of(ready)?.turn ?? 0) ? first.step : ready;
    return first.held.turn < LAST || canMove(this.state) ? first.step : undefined;
  }

  /** The move to make in place of the one that an attempt asks for. Undefined if the step has to wait for its turn. */
  intercept(env: StepEnv, move: Move, at: Date): Move | undefined {
    const { step } = env;
    const isFirstAsking = step.attempts === 1 && (move.to === 'call' || move.to === 'wait');
    const verdict = isFirstAsking || move.to === 'loop' ? this.#judge(env) : undefined;
    if (!verdict) return move;
    if (verdict.turn === undefined) return this.#follow(env, verdict, at);
    this.#postpone(step, { turn: verdict.turn, at: at.getTime() });
    // A loop goes through its passes meanwhile, and only its timeout has a turn.
    if (move.to === 'loop') return move;
    step.phase = 'held';
    return undefined;
  }

  /** The move of a postponed step whose turn has come. */
  resume(env: StepEnv, at: Date): Move {
    return this.#follow(env, required(this.#judge(env)), at);
  }

  #judge(env: StepEnv): Verdict | undefined {
    const { host, node, step } = env;
    const recorded = this.of(step);
    if (!recorded) return undefined;
    const move = attempt(env);
    const request = move.to === 'wait' ? move.request : undefined;
    return recorded.judge({ node, attempt: step.attempts, input: host.trace.inputOf(step) ?? null, request });
  }

  #follow(env: StepEnv, verdict: Verdict, at: Date): Move {
    const { node, step } = env;
    const heldAt = step.held && new Date(step.held.at);
    step.held = undefined;
    if ('leads' in verdict && verdict.leads) this.#lead(step);
    switch (verdict.to) {
      case 'run': {
        if (node.spec.effect === 'passes') return attempt(env);
        // It took its input as in the past, and is now a step of the present. A deadline counts from now.
        const now = node.spec.effect === 'wait' ? at : (heldAt ?? at);
        return attempt({ ...env, moment: { now } }, { anew: true });
      }
      case 'enter':
        step.scope = verdict.scope;
        return attempt(env);
      case 'reuse':
        // An `errorMapping` reads the attempts, and a detached step goes on from a failure only if it has asked.
        Object.assign(step, { reused: true, attempts: this.of(step)?.attempts, requests: 1 });
        return reuse(env, verdict.answer);
      case 'timeOut':
        return { to: 'fail', error: timedOut(required(node.config.timeoutMs)) };
      case 'refuse':
        // No error edge is taken, since that would answer for a call which has not failed.
        return { to: 'failRun', failure: verdict.failure };
    }
  }

  #postpone(step: LiveStep, held: NonNullable<LiveStep['held']>): void {
    step.held = held;
    const index = this.#postponed.findLastIndex((other) => other.held.turn > held.turn) + 1;
    this.#postponed.splice(index, 0, { step, held });
  }

  #lead(step: LiveStep): void {
    step.leads = true;
    this.#leader = step;
  }
}

/** What is on record is how the last attempt ended, so none follows. */
function reuse(env: StepEnv, answer: (Verdict & { to: 'reuse' })['answer']): Move {
  if (answer !== 'overdue' && 'failure' in answer) return { to: 'giveUp', failure: answer.failure };
  const move = answer === 'overdue' ? concludeOverdue(env) : conclude(env, answer.result);
  return move.to === 'fail' ? { to: 'giveUp', failure: failureOf(move.error, env.node.id), output: move.output } : move;
}
