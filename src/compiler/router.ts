import { required } from '../base/required.js';
import type { PlannedGraph, PlannedNode, Program } from './program.js';
import { type Slot, bitOf } from './routes.js';
import {
  type Frame,
  type LiveStep,
  ROOT_FRAME,
  type RunState,
  liveSteps,
  outerFrame,
  passPrefix,
  prefixOfPass,
  unfinishedBackground,
} from './run-state.js';

export interface RouterListener {
  /** A step ended without a result: no path to it was taken, or it is no longer wanted. */
  dropped(step: LiveStep, status: 'SKIPPED' | 'TERMINATED'): void;
  /** Nothing is left to run in the frame. */
  exhausted(frame: Frame): void;
}

/**
 * Decides which steps come next, and knows nothing of what a step does.
 *
 * - A step that ends marks every slot that it feeds, and arrives at those of the exit that it took.
 * - A marked slot fires once nothing upstream is marked or unfinished. With enough arrivals its node becomes a ready
 *   step. Without, the node is skipped, which marks its slots in turn.
 * - A slot that goes back starts a new round, and erases the arrivals from the round before.
 */
export class Router {
  /** Oldest first. */
  readonly #ready: Set<LiveStep>;

  constructor(
    private readonly program: Program,
    private readonly state: RunState,
    private readonly listener: RouterListener,
  ) {
    this.#ready = new Set(liveSteps(state).filter((step) => step.phase === 'ready'));
  }

  get oldestReady(): LiveStep | undefined {
    const [step] = this.#ready;
    return step;
  }

  /** False for a step that has begun already. */
  takeReady(step: LiveStep): boolean {
    return this.#ready.delete(step);
  }

  frameOf(step: LiveStep): Frame {
    return required(this.state.frames[step.frame]);
  }

  nodeOf(step: LiveStep): PlannedNode {
    return required(this.#graphOf(this.frameOf(step)).nodes[step.rank]);
  }

  isLive(step: LiveStep): boolean {
    const frame = this.state.frames[step.frame];
    if (!frame) return false;
    return step.background ? unfinishedBackground(frame).includes(step) : frame.steps[step.rank] === step;
  }

  loopOf({ key, loop }: Frame): LiveStep | undefined {
    return loop === undefined ? undefined : this.state.frames[outerFrame(key)]?.steps[loop];
  }

  passesOf(loop: LiveStep): Frame[] {
    const prefix = passPrefix(loop);
    return loop.passes?.open ? Object.values(this.state.frames).filter(({ key }) => prefixOfPass(key) === prefix) : [];
  }

  openRun(): void {
    this.#open({ key: ROOT_FRAME, graph: 0, position: [], iteration: [] });
  }

  openPass(loop: LiveStep, index: number): void {
    this.#open({
      key: `${passPrefix(loop)}${index}`,
      graph: required(this.nodeOf(loop).body).index,
      position: [...loop.position, loop.attempts, index],
      iteration: [...this.frameOf(loop).iteration, index],
      loop: loop.rank,
    });
  }

  /** Ends a step, which leaves by `exit`. */
  leave(step: LiveStep, exit: string): void {
    const frame = this.frameOf(step);
    this.remove(step);
    for (const slot of this.#graphOf(frame).routes[step.rank]?.exits.get(exit) ?? []) {
      const arrivals = required(frame.marks[slot]);
      if (!arrivals.includes(step.rank)) arrivals.push(step.rank);
    }
    this.#advance(frame);
  }

  /** Looks again at a frame that may have nothing left to run, if it is still open. */
  review(frame: Frame): void {
    if (this.state.frames[frame.key] === frame) this.#advance(frame);
  }

  /** Ends a step that arrives nowhere, without looking for what can fire. */
  remove(step: LiveStep): void {
    const frame = this.frameOf(step);
    this.#ready.delete(step);
    delete frame.steps[step.rank];
    this.#markSuccessors(frame, step.rank);
  }

  /** Ends a frame, and terminates whatever is unfinished in it. */
  close(frame: Frame): void {
    for (const step of Object.values(frame.steps)) this.#terminate(step);
    for (const step of unfinishedBackground(frame)) this.listener.dropped(step, 'TERMINATED');
    delete this.state.frames[frame.key];
  }

  #open(place: Pick<Frame, 'key' | 'graph' | 'position' | 'iteration' | 'loop'>): void {
    const frame: Frame = { marks: {}, visits: {}, rounds: {}, steps: {}, ...place };
    this.state.frames[frame.key] = frame;
    for (const rank of this.#graphOf(frame).starts) this.#visit(frame, rank, true);
  }

  #advance(frame: Frame): void {
    const { slots } = this.#graphOf(frame);
    for (;;) {
      const marked = Object.keys(frame.marks).map(Number);
      for (const index of marked) {
        const slot = required(slots[index]);
        if (slot.races && frame.marks[index]?.length) this.#endRace(frame, slot);
      }

      let pending = 0n;
      for (const index of [...Object.keys(frame.marks), ...Object.keys(frame.steps)]) pending |= bitOf(Number(index));
      if (pending === 0n) return this.listener.exhausted(frame);

      // None of these is upstream of another, so firing one cannot change whether the rest may.
      const due = Object.keys(frame.marks)
        .map(Number)
        .filter((index) => (required(slots[index]).upstream & pending) === 0n);
      if (due.length === 0) return;
      for (const index of due) this.#fire(frame, index);
    }
  }

  /** Rules out every path that has not arrived yet. */
  #endRace(frame: Frame, { upstream }: Slot): void {
    const isUpstream = (slot: number) => (upstream & bitOf(slot)) !== 0n;
    for (const step of Object.values(frame.steps)) if (isUpstream(step.rank)) this.#terminate(step);
    for (const slot of Object.keys(frame.marks).map(Number)) if (isUpstream(slot)) frame.marks[slot] = [];
  }

  #fire(frame: Frame, index: number): void {
    const { slots, cycles } = this.#graphOf(frame);
    const { rank, goesBack, needs } = required(slots[index]);
    const runs = required(frame.marks[index]).length >= needs;
    delete frame.marks[index];
    if (goesBack) {
      if (!runs) return;
      const cycle = required(cycles.get(rank));
      for (const [slot, arrivals] of Object.entries(frame.marks)) {
        frame.marks[Number(slot)] = arrivals.filter((source) => !cycle.has(source));
      }
    }
    this.#visit(frame, rank, runs);
  }

  #visit(frame: Frame, rank: number, runs: boolean): void {
    const { heads } = required(this.#graphOf(frame).routes[rank]);
    if (heads.includes(rank)) frame.rounds[rank] = (frame.rounds[rank] ?? 0) + 1;
    const step: LiveStep = {
      turn: ++this.state.turns,
      number: 0,
      frame: frame.key,
      rank,
      position: [...frame.position, ...heads.flatMap((head) => [head, frame.rounds[head] ?? 0]), rank],
      visit: (frame.visits[rank] ?? 0) + 1,
      phase: 'ready',
      attempts: 0,
      failures: 0,
    };
    if (!runs) {
      this.listener.dropped(step, 'SKIPPED');
      return this.#markSuccessors(frame, rank);
    }
    if (heads.length > 0) frame.visits[rank] = step.visit;
    frame.steps[rank] = step;
    this.#ready.add(step);
  }

  #terminate(step: LiveStep): void {
    this.remove(step);
    this.listener.dropped(step, 'TERMINATED');
  }

  #markSuccessors(frame: Frame, rank: number): void {
    for (const slots of this.#graphOf(frame).routes[rank]?.exits.values() ?? []) {
      for (const slot of slots) frame.marks[slot] ??= [];
    }
  }

  #graphOf(frame: Frame): PlannedGraph {
    return required(this.program.graphs[frame.graph]);
  }
}
