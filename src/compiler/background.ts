/**
 * Steps that the flow does not wait for. One leaves by `next` as it begins, and goes through its attempts like any other.
 *
 * - How it ends is kept in the ledger, and changes no field. The step that awaits it writes, so timing changes nothing.
 * - A wait means the latest step of its node. A result is taken once, and a failure fails every wait until a round
 *   skips the node.
 * - One that no wait came for has to succeed before its frame ends. One that a wait gave up on ends with the frame.
 */
import { isJsonObject, mapValues } from '../base/json.js';
import { required } from '../base/required.js';
import { type Failure, asStepError, failureOf } from './failure.js';
import type { StepEnd } from './host.js';
import type { Ledger } from './ledger.js';
import { entryOf } from './make-entry.js';
import type { Frame, LiveStep } from './run-state.js';
import { type StepEnv, contextOf } from './stages.js';

export function moveToBackground(frame: Frame, step: LiveStep, ledger: Ledger): void {
  const others = frame.background ?? [];
  for (const { rank, background } of others) if (background && rank === step.rank) background.superseded = true;
  const matters = (other: LiveStep) =>
    !other.background?.superseded || other.phase !== 'ended' || isOwed(other, ledger);
  step.background = {};
  frame.background = [...others.filter(matters), step];
}

/** A round that skips a node is rid of a failure that a wait has already answered for. */
export function forgetHandled(frame: Frame, skipped: LiveStep, ledger: Ledger): void {
  const isHandled = (step: LiveStep) =>
    step.rank === skipped.rank && step.background?.awaited && failureKeptBy(step, ledger);
  frame.background &&= frame.background.filter((step) => !isHandled(step));
}

/** The step that this one waits for. There is none if its node was skipped, or its result has been taken. */
export function claimAwaited({ program, node, step }: StepEnv, frame: Frame): LiveStep | undefined {
  const { rank } = required(program.nodes.get(required(node.awaits)));
  const found = frame.background?.find((other) => other.rank === rank && !other.background?.superseded);
  if (found?.background) found.background.awaited = true;
  step.awaits = found?.number;
  return found;
}

/** How a wait ends once the step that it waits for has ended, or if there is none. */
export function takeAwaited(env: StepEnv, frame: Frame): { end: StepEnd & { exit: string } } | { error: Failure } {
  const { program, host, node, step } = env;
  const awaited = frame.background?.find(({ number }) => number === step.awaits);
  const kept = awaited && host.ledger.keptBy(awaited);
  if (!kept) return { end: { status: 'COMPLETED', exit: 'next' } };
  if ('error' in kept) return kept;

  frame.background = frame.background?.filter((other) => other !== awaited);
  const source = required(program.nodes.get(required(node.awaits)));
  // Its templates see the inputs that it was given, whatever has become of their fields since.
  const inputMapping = isJsonObject(kept.input) ? mapValues(kept.input, (given) => ({ $literal: given })) : {};
  try {
    const context = contextOf({ ...env, node: { ...source, config: { ...source.config, inputMapping } } });
    return { end: { status: 'COMPLETED', exit: 'next', entry: entryOf(program, source, context, {}, kept.result) } };
  } catch (error) {
    return { error: failureOf(asStepError(error), source.id) };
  }
}

/** What the steps that no wait came for mean for a frame that has nothing else to run. */
export function outstandingIn({ background = [] }: Frame, ledger: Ledger): { error?: Failure; unfinished: boolean } {
  const unawaited = background.filter((step) => !step.background?.awaited);
  const [error] = unawaited.flatMap((step) => failureKeptBy(step, ledger) ?? []);
  return { error, unfinished: unawaited.some(({ phase }) => phase !== 'ended') };
}

function isOwed(step: LiveStep, ledger: Ledger): boolean {
  return !step.background?.awaited && failureKeptBy(step, ledger) !== undefined;
}

function failureKeptBy(step: LiveStep, ledger: Ledger): Failure | undefined {
  const kept = ledger.keptBy(step);
  return kept && 'error' in kept ? kept.error : undefined;
}
