import { StepError, UserError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Program } from '../../compiler/program.js';
import { codeNode } from '../../nodes/code/code.js';
import { type Sandbox, codeDisabled } from '../../nodes/ports/sandbox.js';
import { replyOf } from '../journal/replies.js';
import type { Question, Rehearsal, Reply, Script } from '../rehearsal/rehearsal.js';
import { rehearse } from '../rehearsal/rehearse.js';
import { answerByMocks } from './answer-by-mocks.js';
import type { Case } from './case.js';
import { checkMocks, fixedResults, runsChild } from './check-mocks.js';
import { differences } from './differences.js';
import { type CaseFailure, nameOfNode } from './failure.js';
import { openingOf } from './opening.js';

/** All that a case can reach. Of the ports it has only the sandbox, which has no way out. */
export interface Bench<Runnable extends Program> extends Pick<Script<Runnable>, 'program' | 'loadChild'> {
  sandbox: Sandbox;
  now: Date;
}

export interface CaseResult {
  name: string;
  passed: boolean;
  failures: CaseFailure[];
  /** Missing if the case does not fit the workflow. */
  rehearsal?: Rehearsal;
  /** What its steps said into the chat. */
  reply: string;
}

export async function runCase<Runnable extends Program>(
  bench: Bench<Runnable>,
  one: Case,
  signal: AbortSignal,
): Promise<CaseResult> {
  const { program, loadChild } = bench;
  const { name, mocks = {}, expect = {} } = one;
  const judge = (failures: CaseFailure[], rehearsal?: Rehearsal, reply = ''): CaseResult => {
    return { name, passed: failures.length === 0, failures, rehearsal, reply };
  };
  const mistakes = await checkMocks(program, mocks, loadChild);
  if (mistakes.length > 0) return judge(mistakes);

  const byMocks = answerByMocks(mocks, program.language.limits);
  try {
    const rehearsal = await rehearse({
      ...openingOf(program, one, bench.now),
      program,
      loadChild,
      mocks: fixedResults(program, mocks),
      answer: (question) => byMocks(question) ?? runCode(bench.sandbox, question, signal),
      signal,
      timeoutMs: Infinity,
    });
    const reply = (await repliesIn(program, rehearsal, loadChild)).join('\n\n');
    const ended = rehearsal.status === 'COMPLETED' || rehearsal.status === 'FAILED';
    return judge(
      ended ? differences(program, expect, rehearsal, reply) : whyUnended(program, rehearsal),
      rehearsal,
      reply,
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return judge([{ code: 'CASE_INVALID', message: error.message }]);
  }
}

async function runCode(sandbox: Sandbox, { node, input }: Question, signal: AbortSignal): Promise<Reply | undefined> {
  const { spec, config } = node;
  if (spec.type !== codeNode.type || !('source' in config)) return undefined;
  const options = { signal, timeoutMs: config.timeoutMs, onLastLogs() {} };
  try {
    return { result: await sandbox.run(String(config.source), input as JsonObject, options) };
  } catch (error) {
    if (signal.aborted) return undefined;
    if (!(error instanceof StepError)) throw error;
    return error.code === codeDisabled.code ? undefined : { error };
  }
}

/** Those of a child stand in the place of the step that ran it. */
async function repliesIn<Runnable extends Program>(
  program: Runnable,
  { steps }: Rehearsal,
  loadChild: Bench<Runnable>['loadChild'],
): Promise<string[]> {
  const replies: string[][] = [];
  for (const { nodeId, status, input, output, child } of steps) {
    const node = required(program.nodes.get(nodeId));
    if (child) replies.push(await repliesIn(required(await loadChild?.(program, node)), child, loadChild));
    else if (status === 'COMPLETED') replies.push([replyOf(node, { input, outcome: { output } })]);
  }
  return replies.flat().filter(Boolean);
}

function whyUnended({ language }: Program, { status, unanswered }: Rehearsal): CaseFailure[] {
  if (status === 'STOPPED') {
    const message = `It was stopped before it ended. The cases that run together have ${language.limits.casesMs} ms in all.`;
    return [{ code: 'TIME_LIMIT', message }];
  }
  const byMessage = new Map(unanswered.map((step) => [describeUnanswered(step), step.path[0]?.nodeId ?? step.node.id]));
  return [...byMessage].map(([message, nodeId]) => ({ code: 'UNMOCKED', message, nodeId }));
}

function describeUnanswered({ node, path, overdue }: Rehearsal['unanswered'][number]): string {
  const name = nameOfNode(node.id, path);
  if (overdue) return `${name} is mocked as late and has no deadline, so the run would wait for ever.`;
  if (runsChild(node)) return `${name} has no mock, and the workflow that it runs was not found.`;
  if (node.spec.type === codeNode.type) return `${name} has no mock, and code is turned off for this tenant.`;
  return `${name} (${node.spec.type}) has no mock for this step, and a case calls nothing and asks nobody.`;
}
