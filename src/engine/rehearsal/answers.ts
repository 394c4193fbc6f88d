import { StepError, UserError } from '../../base/errors.js';
import { type JsonObject, isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { timedOut } from '../../compiler/errors.js';
import type { Answer } from '../../compiler/host.js';
import type { Program } from '../../compiler/program.js';
import { acceptFields } from '../../ir/input.js';
import { inputFields } from '../../ir/parse.js';
import { CALL_TIMEOUT_MS, MODEL_TIMEOUT_MS, calleeOf } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';
import type { Opening } from './memory-host.js';
import type { Question, Rehearsal, Reply } from './rehearsal.js';

export const REHEARSED_RUN_ID = 'run_rehearsal';

export type Given = Exclude<Reply, 'descend'>;

/** An answer, and when it comes by the virtual clock. */
export interface Due {
  at: number;
  answer: Answer;
}

/** Undefined for a wait that gets no answer and has no deadline. */
export async function dueOf(opening: Opening, question: Question, reply: Given, now: number): Promise<Due | undefined> {
  const step = opening.step.number;
  if (reply === 'overdue') {
    if (opening.request) return deadlineOf(opening);
    const { config, spec } = question.node;
    const afterMs = config.timeoutMs ?? (spec.effect === 'model' ? MODEL_TIMEOUT_MS : CALL_TIMEOUT_MS);
    return dueOf(opening, question, { error: timedOut(afterMs), afterMs }, now);
  }
  const at = now + (reply.afterMs ?? 0);
  const deadline = deadlineOf(opening);
  if (deadline && deadline.at < at) return deadline;
  const idempotent = ('error' in reply ? reply.idempotent : undefined) ?? (await isIdempotent(question));
  if ('error' in reply) return { at, answer: { step, kind: 'error', error: reply.error, idempotent } };
  return { at, answer: { step, kind: 'result', result: reply.result, idempotent } };
}

export function deadlineOf({ step, request }: Opening): Due | undefined {
  return request?.dueAt && { at: request.dueAt.getTime(), answer: { step: step.number, kind: 'overdue' } };
}

async function isIdempotent({ node: { spec, config }, input }: Question): Promise<boolean> {
  if (spec.effect !== 'read' && spec.effect !== 'write' && spec.effect !== 'model') return true;
  try {
    return (
      config.idempotent ?? (await spec.idempotent?.({ ...({} as Ports), config, input })) ?? spec.effect !== 'write'
    );
  } catch {
    // It would have to ask a port.
    return false;
  }
}

/** What a child starts from, or why it cannot start. */
export function childInput(child: Program, { path, input }: Question): JsonObject | StepError {
  const { limits } = child.language;
  if (path.length >= limits.irDepth) {
    return new StepError('LIMIT_EXCEEDED', `Child runs would be nested deeper than the limit of ${limits.irDepth}.`);
  }
  try {
    return acceptFields(inputFields(child.workflow), isJsonObject(input) ? input : {}, 'input', limits);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const hint = "Make `inputMapping` fit the child workflow's inputs.";
    return new StepError(error.code, `The child workflow refused its input. ${error.message}`, {
      hint,
      retryable: true,
    });
  }
}

/** How a child that completed or failed answers its parent's step. */
export function childReply({ node }: Question, { output, error, finishedAt }: Rehearsal, now: number): Given {
  const callee = calleeOf(node.spec);
  if (callee?.detached(node.config)) return { result: null };
  const afterMs = finishedAt.getTime() - now;
  if (output) return { result: callee ? { output } : { output, runId: REHEARSED_RUN_ID }, afterMs };
  const { code, message, hint } = required(error);
  const options = { hint: hint ?? undefined, retryable: true };
  return { error: new StepError(code, `Its child run failed. ${message}`, options), afterMs };
}
