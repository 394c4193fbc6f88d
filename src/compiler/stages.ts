/** Runs the stages of a node type, from `input` to `conclude`, and turns whatever they give or throw into a move. */
import { StepError } from '../base/errors.js';
import { type Json, type JsonObject, own } from '../base/json.js';
import { createResolver } from '../ir/values/resolver.js';
import { type Conclusion, type StepContext, type WaitRequest, calleeOf } from '../nodes/node-type.js';
import { requireDeclared } from './declared.js';
import { type Failure, asStepError, failureOf } from './failure.js';
import type { Ending, Host, StepEnd } from './host.js';
import { checkSize, entryOf, errorEntryOf } from './make-entry.js';
import type { PlannedNode, Program } from './program.js';
import type { Moment } from './recorded-step.js';
import type { LiveStep } from './run-state.js';

/** A step, with all that its node type's stages are run against. */
export interface StepEnv {
  program: Program;
  host: Host;
  node: PlannedNode;
  step: LiveStep;
  moment: Moment;
}

/** What the stepper is to do next with a step. */
export type Move =
  | { to: 'call' }
  | { to: 'wait'; request: WaitRequest }
  | { to: 'loop' }
  | { to: 'complete'; end: StepEnd & { exit: string }; stops: Conclusion['stops'] }
  /** The attempt fails, and another may follow. */
  | { to: 'fail'; error: StepError; output?: Json }
  /** The step fails, whatever its `retry` says. */
  | { to: 'giveUp'; failure: Failure; output?: Json }
  /** The run fails with the step, whatever its `errorNext` says. */
  | { to: 'failRun'; failure: Failure };

interface Attempt {
  /** Written along with whatever the step itself writes. */
  given?: JsonObject;
  /** Its result, as a mock would be. */
  edit?: Json;
  /** The input that it has taken is to be worked out again. */
  anew?: boolean;
}

export function attempt(env: StepEnv, { given, edit, anew }: Attempt = {}): Move {
  const { host, node, step } = env;
  const { spec } = node;
  return caught(() => {
    const context = contextOf(env);
    let input = anew ? undefined : host.trace.inputOf(step);
    if (input === undefined) {
      input = spec.input ? spec.input(context) : context.resolve.inputs;
      host.trace.took(step, checkSize(input, 'Its input', context.limits));
    }

    const mock = edit === undefined ? own(host.mocks, node.id) : edit;
    if (mock !== undefined) return conclude(env, mock, context);
    if (spec.effect === 'none') return conclude(env, spec.execute?.({ ...context, input }), context, given);
    if (spec.effect === 'wait') return { to: 'wait', request: spec.request({ ...context, input }) };
    return { to: spec.effect === 'passes' ? 'loop' : 'call' };
  });
}

export function conclude(env: StepEnv, result?: Json, known?: StepContext<unknown>, given?: JsonObject): Move {
  const { program, host, node, step } = env;
  return caught(() => {
    if (result !== undefined) checkSize(result, 'Its result', program.language.limits);
    return caught(() => {
      const context = known ?? contextOf(env);
      const input = host.trace.inputOf(step) ?? null;
      const conclusion = node.spec.conclude?.({ ...context, input, result: result ?? null }) ?? {};
      requireDeclared(node, conclusion);
      return complete(env, context, given ? { ...conclusion, writes: given } : conclusion, result);
    }, result);
  });
}

export function concludeOverdue(env: StepEnv): Move {
  const { host, node, step } = env;
  return caught(() => {
    const context = contextOf(env);
    const input = host.trace.inputOf(step) ?? null;
    const conclusion = node.spec.effect === 'wait' ? node.spec.overdue?.({ ...context, input }) : undefined;
    requireDeclared(node, conclusion ?? {});
    return complete(env, context, conclusion ?? {}, undefined);
  });
}

/** How a step ends that has no attempt left: by its error edge, or else by failing its frame. */
export function failedEnd(env: StepEnv, error: Failure, output?: Json): StepEnd {
  const { program, node, step } = env;
  const unhandled = (failure: Failure): StepEnd => ({
    status: 'FAILED',
    outcome: { output, error: failure },
    entry: { fails: true },
  });
  if (step.background) return { status: 'FAILED', outcome: { output, error }, entry: { keeps: { error } } };
  const wasRequested = step.requests !== undefined;
  if (wasRequested && calleeOf(node.spec)?.detached(node.config) && !node.exits.has('errorNext')) {
    return { status: 'FAILED', outcome: { output, error }, exit: 'next' };
  }
  // The error edge of a step past its limit may lead back to it, so it is taken only once.
  if (!node.exits.has('errorNext') || step.visit > node.maxVisits + 1) return unhandled(error);
  try {
    const entry = errorEntryOf(program, node, contextOf(env), error, step.attempts);
    return { status: 'FAILED', outcome: { output, error }, exit: 'errorNext', entry };
  } catch (cause) {
    return unhandled(failureOf(asStepError(cause), node.id));
  }
}

/** An output may read the state, and so run a reducer that fails when there is no step left to fail. */
export function endingWith(readOutput: () => JsonObject): Ending {
  try {
    return { output: readOutput() };
  } catch (error) {
    if (!(error instanceof StepError)) throw error;
    return { error: { code: error.code, message: error.message, hint: error.options.hint ?? null, nodeId: null } };
  }
}

/** What a node type sees of the run. Its state has only the fields that the node reads, as they are now. */
export function contextOf({ program, host, node, step, moment }: StepEnv): StepContext<unknown> {
  const { config, graph, reads } = node;
  const { limits } = program.language;
  const { now } = moment;
  const fields = host.ledger.read({ frame: step.frame, graph }, reads);
  const readsSys = reads === 'all' || reads.has('sys');
  const state = readsSys ? { ...fields, sys: { ...host.sys, ...moment.sys, now: now.toISOString() } } : fields;
  return { config, now, limits, chat: host.chat, resolve: createResolver(state, config.inputMapping, limits) };
}

function complete(env: StepEnv, context: StepContext<unknown>, conclusion: Conclusion, result?: Json): Move {
  const { program, host, node, step } = env;
  const { exit = 'next', branches, yields, stops } = conclusion;
  const entry = node.background
    ? { keeps: { input: host.trace.inputOf(step) ?? null, result: result ?? null } }
    : entryOf(program, node, context, conclusion, result);
  const output = yields ? host.ledger.resolveYield({ frame: step.frame, graph: node.graph }, yields) : result;
  return { to: 'complete', end: { status: 'COMPLETED', outcome: { output, branches }, exit, entry }, stops };
}

export function caught(run: () => Move, output?: Json): Move {
  try {
    return run();
  } catch (error) {
    return { to: 'fail', error: asStepError(error), output };
  }
}
