/** Whether a recorded result may be reused, and what happens if not. Forks and replays both go by this. */
import { type Json, isJsonObject } from '../../base/json.js';
import type { PlannedNode } from '../../compiler/program.js';
import { LAST, LATER, type RecordedStep, type Verdict } from '../../compiler/recorded-step.js';
import { deepEquals } from '../../ir/values/compare.js';
import { calleeOf } from '../../nodes/node-type.js';
import type { LoadedProgram } from '../programs.js';
import { asksPerson, isAside, linkOf, signatureOf } from './nodes.js';
import { type Recording, hasEnded } from './recording.js';

export interface Circumstances {
  program: LoadedProgram;
  now(): Date;
  /** Missing in a replay, which calls nothing and so can repeat nothing. */
  fork?: { startedBy: string; isIdempotent(node: PlannedNode): boolean };
}

type Asked = Parameters<RecordedStep['judge']>[0];

export function judge(recording: Recording, asked: Asked, around: Circumstances): Verdict {
  const { node, request } = asked;
  const { role, child } = recording;
  if (node.spec.effect === 'passes') return judgeLoop(recording, asked);
  const link = linkOf(around.program, node);
  const worksOutside = !request || link !== undefined || calleeOf(node.spec) !== undefined;
  if (role === 'chosen') return { to: 'run', leads: worksOutside && !isAside(node) };
  // It never got as far as its call.
  if (recording.input === undefined) return { to: 'run' };

  const sameNode = recording.signature === signatureOf(node);
  const sameChild = !link || !child || link.programId === child.programId;
  const same = sameNode && sameChild && hasSameInput(recording, asked, around);
  const canEnter = link ? link.workflowId === child?.workflowId : sameNode && around.fork !== undefined;
  if (child && canEnter && (role || child.enter || !same || !hasEnded(recording))) return enter(recording, child, node);
  if (role === 'around') return { to: 'run' };

  const repeatable = !worksOutside || (link && !child) || mayRepeat(recording, node, around);
  const answer = answerOf(recording, node);
  if (!answer) return repeatable ? { to: 'run', turn: LATER } : refusal('OUTCOME_UNKNOWN', node);
  if (!same) return repeatable || recording.follows ? { to: 'run' } : refusal('CALL_CHANGED', node);
  if (wasDecidedByStarter(recording, node, around)) return { to: 'run' };
  if (role !== 'failed') return { to: 'reuse', answer, turn: recording.ended };
  return repeatable && !asksPerson(node) ? { to: 'run', turn: LATER } : { to: 'reuse', answer, turn: LAST };
}

/** A loop is always gone through again. An attempt that a pass failed has failed before its turn comes. */
function judgeLoop(recording: Recording, { node, attempt }: Asked): Verdict {
  const { retried, ended, errorCode, attempts, signature, role } = recording;
  const turn = retried[attempt - 1] ?? (errorCode === 'TIMEOUT' && attempt === attempts && !role ? ended : undefined);
  const applies = turn !== undefined && node.config.timeoutMs !== undefined && signature === signatureOf(node);
  return applies ? { to: 'timeOut', turn } : { to: 'run' };
}

function hasSameInput({ input = null }: Recording, asked: Asked, around: Circumstances): boolean {
  if (deepEquals(input, asked.input)) return true;
  // A timer is worked out from when it first began, and is over if that time has passed.
  const { kind, dueAt } = asked.request ?? {};
  return kind === 'timer' && dueAt !== undefined && dueAt <= around.now();
}

function enter(recording: Recording, { scope }: { scope: number }, node: PlannedNode): Verdict {
  if (recording.role === 'around') return { to: 'enter', scope, leads: !isAside(node) };
  const keepsTurn = hasEnded(recording) && recording.role !== 'failed';
  return { to: 'enter', scope, leads: keepsTurn, turn: keepsTurn ? recording.ended : LATER };
}

/** A fork's calls have keys of their own, so whoever gets one cannot tell that it is a repeat. */
function mayRepeat({ hasParts }: Recording, node: PlannedNode, { fork }: Circumstances): boolean {
  if (!fork) return true;
  return node.config.idempotent ?? (node.spec.effect !== 'wait' && !hasParts && fork.isIdempotent(node));
}

/** Undefined for a step that was cut short, and for a wait that ended because its agent did. */
function answerOf(recording: Recording, { id, spec, awaits }: PlannedNode) {
  if (!hasEnded(recording)) return undefined;
  const { output, error } = recording.outcome ?? {};
  // Also if the step then failed on it, since a draft may have mended the mapping.
  if (output !== undefined) return { result: output };
  if (awaits !== undefined && (error ? error.nodeId !== id : recording.exit === 'next')) return undefined;
  const wasLate = spec.effect === 'wait' && spec.overdue !== undefined && error?.code === 'OVERDUE';
  return !error || wasLate ? ('overdue' as const) : { failure: error };
}

function wasDecidedByStarter({ outcome }: Recording, { config }: PlannedNode, { fork }: Circumstances): boolean {
  if (!fork || !('excludeStarter' in config) || config.excludeStarter !== true) return false;
  const decisions: Json | undefined = isJsonObject(outcome?.output) ? outcome.output.decisions : undefined;
  return Array.isArray(decisions) && decisions.some((one) => isJsonObject(one) && one.by === fork.startedBy);
}

const refusals = {
  OUTCOME_UNKNOWN: 'was cut short in the run that this one was forked from. It may or may not have taken effect',
  CALL_CHANGED: 'has made its call in the run that this one was forked from, and would now make a different one',
};

function refusal(code: keyof typeof refusals, { id }: PlannedNode): Verdict {
  const message = `Step "${id}" ${refusals[code]}. The call is not safe to repeat, so it was not made.`;
  const hint = 'Fork this run from that step: as it is to make the call, or with `output` to go on without it.';
  return { to: 'refuse', turn: LAST, failure: { code, message, hint, nodeId: id } };
}
