import type { Json, JsonObject } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import type { NodeSpec } from '../ir/node-spec.js';
import type { Resolver } from '../ir/values/resolver.js';
import type { NodeKeys } from '../ir/workflow.js';
import type { CallOptions, Ports, Usage } from './ports.js';

/** For an attempt of a `read` or a `write` call whose node has no `timeoutMs`. */
export const CALL_TIMEOUT_MS = 10_000;
export const MODEL_TIMEOUT_MS = 30_000;

/**
 * A step goes through three stages, and a node type fills in those that it needs:
 *
 * 1. `input` works out everything that the step takes from the state. It is recorded, so a retry or a recovery sends
 *    exactly what the first attempt sent.
 * 2. The step gets its result: at once, by a call, by a wait or in passes. A mock stands in for this stage alone.
 * 3. `conclude` says what the result means for the run.
 *
 * Each stage fails the attempt by throwing a `StepError`.
 */
export type NodeType<Config = unknown, Input = Json, Result = Json> =
  | PureNodeType<Config, Input, Result>
  | CallNodeType<Config, Input, Result>
  | WaitNodeType<Config, Input, Result>
  | LoopNodeType<Config, Input, Result>;

interface Stages<Config, Input, Result> extends NodeSpec<Config> {
  /** By default, the node's mapped inputs. */
  input?(step: StepContext<Config>): Input;
  /** By default, the step leaves by `next`. */
  conclude?(step: StepContext<Config> & { input: Input; result: Result }): Conclusion;
  /** For a node that speaks in a chat: where a completed step has its words. Its tokens stream there too. */
  replyAt?(config: Config): { side: 'input' | 'output'; key: string } | undefined;
  /** How many of a chat's earlier turns it reads. */
  remembers?(config: Config): number | undefined;
}

interface PureNodeType<Config = unknown, Input = Json, Result = Json> extends Stages<Config, Input, Result> {
  effect: 'none';
  execute?(step: StepContext<Config> & { input: Input }): Result;
}

export interface CallNodeType<Config = unknown, Input = Json, Result = Json> extends Stages<Config, Input, Result> {
  /**
   * A `read` or a `model` call may be repeated, and a `write` may not. The timeout of a `model` call counts the time
   * since its last sign of life, and a reply that does not fit its field is asked for again.
   */
  effect: 'read' | 'write' | 'model';
  /** For a type whose calls differ in whether they may be repeated. The node's own `idempotent` wins over it. */
  idempotent?(call: { config: Config; input: Input } & Ports): boolean | Promise<boolean>;
  execute(call: CallContext<Config, Input>): Promise<Result>;
}

interface WaitNodeType<Config = unknown, Input = Json, Result = Json> extends Stages<Config, Input, Result> {
  effect: 'wait';
  /** The answer to the wait is the step's result. */
  request(step: StepContext<Config> & { input: Input }): WaitRequest;
  /** What it means when the wait's deadline comes before its answer. */
  overdue?(step: StepContext<Config> & { input: Input }): Conclusion;
  callee?: CalleeStages<Config, Input>;
}

/**
 * For a wait that something registered answers, with `{ output }`. What the name stands for is looked up as the wait
 * opens: a workflow is run as a child, and anything else is sent the request.
 */
interface CalleeStages<Config, Input> {
  name(config: Config): string;
  /** The step ends once its request is handed over, and the flow goes on even if that fails. */
  detached(config: Config): boolean;
  /** Runs once the wait is committed, and again after a crash. A detached step gives no wait to answer. */
  send(call: { config: Config; input: Input; waitId?: string } & CallOptions & Ports): Promise<void>;
}

/** Runs its body, and gets `{ results, count }`: the output of each pass, in order. */
export interface LoopNodeType<Config = unknown, Input = Json, Result = Json> extends Stages<Config, Input, Result> {
  effect: 'passes';
  schedule(loop: { config: Config; input: Input }): PassSchedule;
  /** Asked before each pass of a loop whose schedule has no `count`. */
  continues?(step: StepContext<Config> & { index: number }): boolean;
  /** What the start of a pass writes. */
  variables(pass: { config: Config; input: Input; index: number }): JsonObject;
}

export interface PassSchedule {
  count?: number;
  concurrency: number;
  /** What becomes of a pass that fails: it fails the loop, is left out of the results, or gives null. */
  onError: 'fail' | 'skip' | 'null';
}

export interface WaitRequest {
  /** Who answers, such as `approval`. */
  kind: string;
  dueAt?: Date;
  /** For whoever keeps the waits of this kind. The engine only passes it on. */
  terms?: JsonObject;
  /** With the kind `child`: a run of the workflow that the node names answers, with `{ output, runId }`. */
  child?: ChildRequest;
}

export interface ChildRequest {
  /** As the node's config names them. */
  key: string;
  version: string | null;
  input: JsonObject;
}

export interface StepContext<Config> {
  config: Config & NodeKeys;
  resolve: Resolver;
  now: Date;
  limits: Limits;
  chat?: Chat;
}

/** What a turn of a chat starts from. It is a stored format. */
export type Chat = {
  sys: JsonObject & { message: string };
  /** Earlier turns, oldest first. */
  memory: Exchange[];
  /** Sensitive texts of earlier turns that are within the fields it was left. Its trace masks them too. */
  secrets?: string[];
};

export type Exchange = { message: string; reply: string };

export interface CallContext<Config, Input> extends Ports {
  config: Config & NodeKeys;
  input: Input;
  /** Aborted on a timeout, a cancel or the loss of the run. */
  signal: AbortSignal;
  /** The same for every attempt of this step, and for no other step. */
  idempotencyKey: string;
  /** Why the attempt before this one failed, and the result that it gave if it gave one. */
  previous?: { code: string; message: string; result?: Json };
  report: Report;
  limits: Limits;
  /**
   * Does a part of the call once for the whole step: a later attempt gets the result that was recorded under the name.
   * Work that is not idempotent and gives no result, whatever the cause, fails the step with `OUTCOME_UNKNOWN`.
   */
  once<Result extends Json>(
    name: string,
    options: PartOptions,
    work: (idempotencyKey: string) => Promise<Result>,
  ): Promise<Result>;
  /** The result that `once` has recorded under this name, if it has. */
  recall<Result extends Json>(name: string): Promise<Result | undefined>;
  /** Gives a part of the call a timeout of its own, by default as long as the step's, which stands still meanwhile. */
  timed<Result>(this: void, work: (signal: AbortSignal) => Promise<Result>, timeoutMs?: number): Promise<Result>;
}

export interface PartOptions {
  idempotent: boolean;
  /** The tool that the part calls, for a `TOOL_CALL` event. */
  tool?: string;
}

/** How a call tells the trace what is happening. */
export interface Report {
  /** How far a long call has come, in words. Of a flood of reports, only some are kept, and always the last. */
  progress(text: string): void;
  /** A piece of a model's reply. Empty text is only a sign of life. */
  token(text: string): void;
  /** Counted even if the attempt then fails. */
  usage(usage: Usage): void;
}

export interface Conclusion {
  /** The path of the exit in the node, such as `rejectNext`. By default `next`. */
  exit?: string;
  /** Fields to put back to their defaults, before any write. */
  reset?: string[];
  writes?: JsonObject;
  branches?: BranchDecision[];
  /**
   * Its share of the output of the run, or of the loop pass. `state` stands for the fields that are not sensitive, as
   * they are when the run completes, and for nothing in a pass.
   */
  yields?: JsonObject | 'state';
  /** Ends the whole run at once, or the enclosing loop. */
  stops?: 'run' | 'loop';
}

export type BranchDecision = {
  /** Null for the branch that is taken when no other is. */
  when: string | null;
  values: JsonObject;
  taken: boolean;
  next: string[];
};

export function calleeOf(spec: NodeType): CalleeStages<unknown, Json> | undefined {
  return spec.effect === 'wait' ? spec.callee : undefined;
}

export function defineNodeType<Config, Input extends Json = JsonObject, Result extends Json = Json>(
  nodeType: NodeType<Config, Input, Result>,
): NodeType {
  // The engine hands each stage only what this type's own schema and earlier stages produced.
  return nodeType as NodeType;
}
