import type { StepError } from '../base/errors.js';
import type { Json, JsonObject } from '../base/json.js';
import type { BranchDecision, Chat, WaitRequest } from '../nodes/node-type.js';
import type { Failure } from './failure.js';
import type { Entry, Ledger } from './ledger.js';
import type { PlannedNode } from './program.js';
import type { RecordingLookup } from './recorded-step.js';
import type { LiveStep, RunState } from './run-state.js';

/**
 * All that a compiled graph needs of the engine that runs it. Only the last two wait. Whatever a task tells its host is
 * committed together with the task's checkpoint, and a call or a wait begins only after that commit.
 */
export interface Host {
  readonly ledger: Ledger;
  /** Results by node id. */
  readonly mocks: JsonObject;
  /** The fixed part of `sys`. */
  readonly sys: JsonObject;
  readonly chat?: Chat;
  /** For a run that goes through an earlier one again. */
  readonly recordings?: RecordingLookup;
  /** The run is about to change hands, so nothing new may begin. */
  readonly draining: boolean;
  readonly trace: Trace;
  now(): Date;

  /** For a step that waits, the call sends the request of its wait, and may be put off. */
  call(step: LiveStep, node: PlannedNode, delayMs?: number): void;
  wait(step: LiveStep, request: WaitRequest): void;
  /** Aborts the step's call or closes its wait, if it has one. */
  release(step: LiveStep): void;
  finish(ending: Ending): void;
  /** What has come in. With `block`, it waits for something, and gives undefined if the run is parked instead. */
  receive(block: boolean): Promise<Received | undefined>;
  /** Commits the run as it stands, as the end of a task would, and lets the task go on. */
  commit?(run: RunState): Promise<void>;
}

export interface Trace {
  began(step: StepPlace, mocked: boolean): void;
  attempting(step: LiveStep): void;
  took(step: LiveStep, input: Json): void;
  /** Undefined until the step has taken its input. */
  inputOf(step: LiveStep): Json | undefined;
  waiting(step: LiveStep): void;
  retrying(step: LiveStep, outcome: StepOutcome): void;
  ended(step: StepPlace, end: StepEnd): void;
}

export interface StepPlace extends LiveStep {
  nodeId: string;
  iteration: number[];
  /** When it began or ended. It is the very time that the step saw, so that it can be shown the same again. */
  at: Date;
}

export type StepOutcome = {
  output?: Json;
  branches?: BranchDecision[];
  error?: Failure;
};

export interface StepEnd {
  status: 'COMPLETED' | 'FAILED' | 'SKIPPED' | 'TERMINATED';
  outcome?: StepOutcome;
  exit?: string;
  entry?: Entry;
}

export type Ending = { output: JsonObject } | { error: Failure };

export interface Received {
  /** In the order in which they came. */
  answers: Answer[];
  /** The run has used up its `limits.timeoutMs`. */
  timeIsUp: boolean;
}

/** How a call or a wait ended, for the step with this number. */
export type Answer = { step: number } & (
  | { kind: 'result'; result: Json; idempotent: boolean }
  | { kind: 'error'; error: StepError; idempotent: boolean }
  | { kind: 'overdue' }
  /** The request of a wait has been sent, or could not be. Either way the wait is still open. */
  | { kind: 'sent'; error?: StepError }
  /** The process that made the call is gone. */
  | { kind: 'cutOff'; idempotent: boolean }
);
