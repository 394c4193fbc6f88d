import type { StepError } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import type { Failure } from '../../compiler/failure.js';
import type { StepEnd } from '../../compiler/host.js';
import type { PlannedNode, Program } from '../../compiler/program.js';
import type { RecordingLookup } from '../../compiler/recorded-step.js';
import type { BranchDecision, Chat } from '../../nodes/node-type.js';

/** What a rehearsal starts from, and all that it can know of the world. */
export interface Script<Runnable extends Program = Program> {
  program: Runnable;
  /** As a run stores it: accepted, and with the fields that a conversation carries over. */
  input: JsonObject;
  sys: JsonObject;
  chat?: Chat;
  /** Results by node id that need no asking, as in a test run. They do not reach into children. */
  mocks?: JsonObject;
  /** For going through a real run again: what is on record of it, and of each child that a step enters. */
  recordings?: RecordingLookup;
  recordingsOfChild?(this: void, child: Runnable, scope: number): RecordingLookup;
  /** Where the virtual clock starts. */
  now?: Date;
  answer(this: void, question: Question): Reply | undefined | Promise<Reply | undefined>;
  /** The program that a node of `parent` runs as a child. Without one, the step is unanswered. */
  loadChild?(this: void, parent: Runnable, node: PlannedNode): Runnable | undefined | Promise<Runnable | undefined>;
  signal?: AbortSignal;
  /** In real time. */
  timeoutMs?: number;
}

export interface Place {
  nodeId: string;
  iteration: number[];
  visit: number;
}

/** One attempt of a call, or of a wait that is no timer. */
export interface Question {
  /** The steps whose children it is in, outermost first. */
  path: Place[];
  node: PlannedNode;
  iteration: number[];
  visit: number;
  attempt: number;
  input: Json;
}

export type Reply =
  | { result: Json; afterMs?: number }
  /** `idempotent` decides on the default retry, and is otherwise what the node says of itself. */
  | { error: StepError; idempotent?: boolean; afterMs?: number }
  /** No answer comes, so the step's deadline passes if it has one. */
  | 'overdue'
  /** Rehearse the child. */
  | 'descend';

export interface Rehearsal {
  /** `STOPPED` is by the signal or the timeout. */
  status: 'COMPLETED' | 'FAILED' | 'UNANSWERED' | 'STOPPED';
  output?: JsonObject;
  error?: Failure;
  /** In the order of a trace. */
  steps: RehearsedStep[];
  /** Also those in children. `overdue` marks one that was left to be late and has no deadline. */
  unanswered: (Question & { overdue?: true })[];
  /** By the virtual clock. */
  finishedAt: Date;
}

export interface RehearsedStep extends Place {
  number: number;
  frame: string;
  status: StepEnd['status'] | 'UNANSWERED' | 'WAITING';
  attempts: number;
  input?: Json;
  output?: Json;
  error?: Failure;
  branches?: BranchDecision[];
  exit?: string;
  child?: Rehearsal;
}
