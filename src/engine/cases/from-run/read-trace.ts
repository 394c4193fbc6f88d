import { UserError } from '../../../base/errors.js';
import { measureJson } from '../../../base/json-size.js';
import type { Json } from '../../../base/json.js';
import { required } from '../../../base/required.js';
import type { Failure } from '../../../compiler/failure.js';
import type { Run, Step, Transaction } from '../../../db/database.js';
import type { Chat } from '../../../nodes/node-type.js';
import { selectChat } from '../../chat/open-turn.js';
import type { Engine } from '../../engine.js';
import type { LoadedProgram } from '../../programs.js';
import { selectFull } from '../../trace/detail.js';
import { type RunEnding, readRunEndings, readRunInputs } from '../../trace/read-runs.js';
import { readStepDetails } from '../../trace/read-steps.js';
import { unpackAll } from '../../unpack-all.js';
import type { Case } from '../case.js';
import { isAsked } from '../check-mocks.js';

const STEPS_AT_ONCE = 100;

/** A finished run as its trace shows it, so with its sensitive values masked. */
export interface Trace extends RunEnding {
  input: Json;
  run: Run;
  chat?: Case['chat'];
  steps: TracedStep[];
}

export interface TracedStep extends Pick<Step, 'nodeId' | 'iteration' | 'visit' | 'status' | 'attempts' | 'exit'> {
  durationMs: number;
  /** What came from outside, for a step that got as far as asking. */
  answer?: { output: Json; error: Failure | null };
}

interface Source {
  engine: Engine;
  transaction<T>(this: void, work: (tx: Transaction) => Promise<T>): Promise<T>;
}

/** In many short transactions, and no more than a case could hold. */
export async function readTrace(source: Source, run: Run, program: LoadedProgram, withChat: boolean): Promise<Trace> {
  const { engine, transaction } = source;
  const { casesBytes } = program.language.limits;
  const steps: TracedStep[] = [];
  let bytes = 0;
  for (let more = true; more;) {
    const some = await transaction((tx) => readSteps(tx, engine, run, program, steps.length));
    for (const { answer } of some) bytes += measureJson(answer?.output ?? null).bytes;
    if (bytes > casesBytes) {
      const message = `The results of the run's steps are larger than the limit of ${casesBytes} bytes for cases.`;
      throw new UserError('LIMIT_EXCEEDED', message, 'runId');
    }
    steps.push(...some);
    more = some.length === STEPS_AT_ONCE;
  }

  return transaction(async (tx) => {
    const [input = null] = await readRunInputs(tx, engine, [run]);
    const ending = required((await readRunEndings(tx, engine, [run]))[0]);
    const chat = withChat ? await readChat(tx, engine, run) : undefined;
    // Last, since erasing may have begun at any moment before.
    if ((await selectFull(tx, [run.id])).size === 0) throw detailsGone();
    return { ...ending, input, run, chat, steps };
  });
}

function detailsGone(): UserError {
  const message = 'The run is past its full retention, and its summary has none of the values that a case needs.';
  return new UserError('RUN_EXPIRED', message, 'runId');
}

async function readSteps(tx: Transaction, engine: Engine, run: Run, { nodes }: LoadedProgram, after: number) {
  const rows = await tx.step.findMany({
    where: { runId: run.id, number: { gt: after, lte: after + STEPS_AT_ONCE } },
    orderBy: { number: 'asc' },
  });
  const asked = rows.filter(({ nodeId, input, mocked }) => input && (mocked || isAsked(required(nodes.get(nodeId)))));
  const withoutInputs = asked.map((row) => ({ ...row, input: null }));
  const details = await readStepDetails(tx, engine, withoutInputs);
  const answers = new Map(asked.map((row, index) => [row, details[index]]));

  return rows.map((row): TracedStep => {
    const { nodeId, iteration, visit, status, attempts, exit, startedAt, finishedAt } = row;
    const durationMs = startedAt && finishedAt ? Math.max(finishedAt.getTime() - startedAt.getTime(), 0) : 0;
    return { nodeId, iteration, visit, status, attempts, exit, durationMs, answer: answers.get(row) };
  });
}

async function readChat(tx: Transaction, { masks }: Engine, run: Run): Promise<Case['chat']> {
  const packed = await selectChat(tx, run);
  const chat = (await unpackAll(tx, [packed]))<Chat>(packed);
  if (!chat) return undefined;
  const mask = (await masks.ofRuns(tx, [run])).get(run.id);
  const hide = (text: string) => mask?.text(text) ?? text;
  const {
    message,
    files = [],
    turn,
    conversationId,
    endUserId,
  } = chat.sys as Omit<NonNullable<Case['chat']>, 'memory'>;
  return {
    message: hide(message),
    ...(files.length > 0 && { files: files.map((file) => ({ ...file, name: hide(file.name as string) })) }),
    memory: chat.memory.map((earlier) => ({ message: hide(earlier.message), reply: hide(earlier.reply) })),
    turn,
    conversationId,
    ...(endUserId && { endUserId: hide(endUserId) }),
  };
}
