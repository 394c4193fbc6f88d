import type { Json, JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Ending, Host, StepPlace, Trace } from '../../compiler/host.js';
import { Ledger } from '../../compiler/ledger.js';
import type { PlannedNode } from '../../compiler/program.js';
import type { RecordingLookup } from '../../compiler/recorded-step.js';
import type { LiveStep } from '../../compiler/run-state.js';
import type { Chat, WaitRequest } from '../../nodes/node-type.js';
import type { RehearsedStep, Script } from './rehearsal.js';

/** A call or a wait that has begun. */
export interface Opening {
  step: LiveStep;
  request?: WaitRequest;
}

/** A host that only takes notes. It has no ports, so nothing that it is told can leave the process. */
export class MemoryHost implements Host {
  readonly ledger: Ledger;
  readonly mocks: JsonObject;
  readonly sys: JsonObject;
  readonly chat?: Chat;
  readonly recordings?: RecordingLookup;
  readonly draining = false;
  readonly steps: RehearsedStep[] = [];
  /** By step number. */
  readonly open = new Map<number, Opening>();
  /** Those that nobody has looked at yet. */
  readonly opened: Opening[] = [];
  time: number;
  ending?: Ending;

  readonly trace: Trace = {
    began: (step) => void this.#enter(step),
    attempting: (step) => void (this.stepOf(step).attempts = step.attempts),
    took: (step, input) => void (this.stepOf(step).input = input),
    inputOf: (step): Json | undefined => this.stepOf(step).input,
    waiting() {},
    retrying() {},
    ended: (step, { status, outcome, exit }) => void Object.assign(this.#enter(step), outcome, { status, exit }),
  };

  constructor({
    program,
    input,
    sys,
    chat,
    recordings,
    mocks = {},
    now = new Date(),
  }: Omit<Script, 'loadChild' | 'recordingsOfChild'>) {
    this.ledger = new Ledger(program, input);
    this.mocks = mocks;
    this.sys = { ...chat?.sys, ...sys };
    this.chat = chat;
    this.recordings = recordings;
    this.time = now.getTime();
  }

  now(): Date {
    return new Date(this.time);
  }

  call(step: LiveStep, { spec }: PlannedNode): void {
    // The call of a step that waits only sends its request, and the wait is open already.
    if (spec.effect !== 'wait') this.#open({ step });
  }

  wait(step: LiveStep, request: WaitRequest): void {
    this.#open({ step, request });
  }

  release(step: LiveStep): void {
    this.open.delete(step.number);
  }

  finish(ending: Ending): void {
    this.ending = ending;
  }

  receive(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  isOpen(opening: Opening): boolean {
    return this.open.get(opening.step.number) === opening;
  }

  stepOf({ number }: LiveStep): RehearsedStep {
    return required(this.steps[number - 1]);
  }

  #open(opening: Opening): void {
    this.open.set(opening.step.number, opening);
    this.opened.push(opening);
  }

  #enter({ number, frame, nodeId, iteration, visit }: StepPlace): RehearsedStep {
    return (this.steps[number - 1] ??= { number, frame, nodeId, iteration, visit, status: 'WAITING', attempts: 0 });
  }
}
