/**
 * Going through an earlier run again, as a fork or a replay does.
 *
 * - A step is matched by its place, and sees the clock and the `sys` that it saw then.
 * - One that has an answer on record is *held* until that answer's turn. Steps thus begin and end in the recorded
 *   order, so every race has the same winner.
 * - While a step *leads*, nothing else begins: its real work takes the place of one turn in that order.
 */
import type { Json, JsonObject } from '../base/json.js';
import { required } from '../base/required.js';
import type { WaitRequest } from '../nodes/node-type.js';
import type { Failure } from './failure.js';
import type { PlannedNode } from './program.js';
import type { Router } from './router.js';
import { type LiveStep, type RunState, liveSteps } from './run-state.js';

/** The turn after all that is on record. */
export const LATER = 1e15;
/** The turn that comes once nothing else in the run can go on. */
export const LAST = 2e15;

export interface Moment {
  now: Date;
  /** What differs from the host's. */
  sys?: JsonObject;
}

/** A step, or a loop around it with the attempt and the pass that hold it. */
export type Leg = { nodeId: string; visit: number; attempt?: number; pass?: number };

/** Finds the recording of a step, by the key of a step's place. */
export type RecordingLookup = (key: string) => RecordedStep | undefined;

export interface RecordedStep {
  /** The turn at which it began. */
  turn: number;
  began?: Moment;
  ended?: Moment;
  attempts: number;
  /** A result that someone gave in its place. */
  edit?: Json;
  judge(asked: { node: PlannedNode; attempt: number; input: Json; request?: WaitRequest }): Verdict;
  /** The result to go on with, given that of the child which it entered. */
  amend(result: Json): Json;
}

/** What becomes of a step, and at which turn. Without one, at once. */
export type Verdict = { turn?: number } & (
  | { to: 'run'; leads?: boolean }
  | { to: 'enter'; scope: number; leads: boolean }
  | { to: 'reuse'; answer: { result: Json } | { failure: Failure } | 'overdue' }
  | { to: 'timeOut' }
  | { to: 'refuse'; failure: Failure }
);

/** Ranks and numbers shift when a workflow is edited, and none of these do. */
export function keyOfPlace(place: readonly Leg[]): string {
  return JSON.stringify(place.map(({ nodeId, visit, attempt, pass }) => [nodeId, visit, attempt, pass]));
}

/** Whether a stepper would find anything to do without an answer. */
export function canMove(state: RunState): boolean {
  const steps = liveSteps(state);
  if (steps.some(({ leads }) => leads)) return false;
  if (steps.some(({ phase, held }) => phase === 'ready' || (held && held.turn < LAST))) return true;
  return steps.some(({ held }) => held) && !steps.some(isUnderWay);
}

function isUnderWay({ phase, awaits }: LiveStep): boolean {
  return phase === 'calling' || phase === 'backingOff' || (phase === 'waiting' && awaits === undefined);
}

/** Finds the steps of a run among its recordings, and keeps their turns. */
export class Playback {
  /** The next is last. One that has been let go since stays until it comes up. */
  readonly #held: { step: LiveStep; hold: NonNullable<LiveStep['held']> }[] = [];
  #leader?: LiveStep;

  constructor(
    private readonly recordings: RecordingLookup,
    private readonly state: RunState,
    private readonly router: Router,
  ) {
    for (const step of liveSteps(state)) {
      if (step.held) this.hold(step, step.held);
      if (step.leads) this.lead(step);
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

  hold(step: LiveStep, hold: NonNullable<LiveStep['held']>): void {
    step.held = hold;
    this.#held.splice(this.#held.findLastIndex((other) => other.hold.turn > hold.turn) + 1, 0, { step, hold });
  }

  lead(step: LiveStep): void {
    step.leads = true;
    this.#leader = step;
  }

  /** Whose turn it is: a held step's, that of the oldest ready step, or nobody's. */
  next(ready: LiveStep | undefined): LiveStep | undefined {
    if (this.#leader && this.router.isLive(this.#leader)) return undefined;
    let first;
    while ((first = this.#held.at(-1)) && first.step.held !== first.hold) this.#held.pop();
    if (!first) return ready;
    if (ready) return first.hold.turn < (this.of(ready)?.turn ?? 0) ? first.step : ready;
    return first.hold.turn < LAST || canMove(this.state) ? first.step : undefined;
  }
}
