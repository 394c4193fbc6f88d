import { type StepError, UserError } from '../../base/errors.js';
import { type JsonObject, isJsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import { isIdempotent, timeoutOfCall } from '../../compiler/call-rules.js';
import { timedOut } from '../../compiler/errors.js';
import type { Answer } from '../../compiler/host.js';
import type { Program } from '../../compiler/program.js';
import { acceptFields } from '../../ir/input.js';
import { inputFields } from '../../ir/parse.js';
import { calleeOf } from '../../nodes/node-type.js';
import type { Ports } from '../../nodes/ports.js';
import { childFailed, childRefused, childTooDeep } from '../child-errors.js';
import { stepErrorOf } from '../waits.js';
import type { Opening } from './memory-host.js';
import type { Question, Rehearsal, Reply } from './rehearsal.js';

export const REHEARSED_RUN_ID = 'run_rehearsal';

/** A node type that has to ask a port whether it is idempotent throws, and so counts as not being so. */
const NO_PORTS = {} as Ports;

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
    const afterMs = timeoutOfCall(question.node);
    return dueOf(opening, question, { error: timedOut(afterMs), afterMs }, now);
  }
  const at = now + (reply.afterMs ?? 0);
  const deadline = deadlineOf(opening);
  if (deadline && deadline.at < at) return deadline;
  const stated = 'error' in reply ? reply.idempotent : undefined;
  const idempotent = stated ?? (await isIdempotent(question.node, question.input, NO_PORTS));
  if ('error' in reply) return { at, answer: { step, kind: 'error', error: reply.error, idempotent } };
  return { at, answer: { step, kind: 'result', result: reply.result, idempotent } };
}

export function deadlineOf({ step, request }: Opening): Due | undefined {
  return request?.dueAt && { at: request.dueAt.getTime(), answer: { step: step.number, kind: 'overdue' } };
}

/** What a child starts from, or why it cannot start. */
export function childInput(child: Program, { path, input }: Question): JsonObject | StepError {
  const { limits } = child.language;
  if (path.length >= limits.irDepth) return stepErrorOf(childTooDeep(limits.irDepth));
  try {
    return acceptFields(inputFields(child.workflow), isJsonObject(input) ? input : {}, 'input', limits);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return stepErrorOf(childRefused(error));
  }
}

/** How a child that completed or failed answers its parent's step. */
export function childReply({ node }: Question, { output, error, finishedAt }: Rehearsal, now: number): Given {
  const callee = calleeOf(node.spec);
  if (callee?.detached(node.config)) return { result: null };
  const afterMs = finishedAt.getTime() - now;
  if (output) return { result: callee ? { output } : { output, runId: REHEARSED_RUN_ID }, afterMs };
  return { error: stepErrorOf(childFailed(required(error))), afterMs };
}
