import { ensure } from '../../base/ensure.js';
import { decodeJson } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { StepOutcome } from '../../compiler/host.js';
import type { Run, Step, Transaction, Turn } from '../../db/database.js';
import type { Exchange } from '../../nodes/node-type.js';
import { replyOf } from '../journal/replies.js';
import type { EngineServices } from '../services.js';
import { unpackAll } from '../unpack-all.js';

const BETWEEN_REPLIES = '\n\n';
const STEPS_AT_ONCE = 20;

/** What was said in a turn: as it was said, and as a trace would show it. */
type Words = { plain: Exchange; masked: Exchange };

type Member = Pick<Run, 'id' | 'parentId' | 'parentStep'>;

/** Of a turn that has ended. */
export function storedWords({ message, reply, masked }: Turn): Words {
  const plain = { message: decodeJson<string>(message), reply: decodeJson<string>(required(reply)) };
  return { plain, masked: masked ? decodeJson<Exchange>(masked) : plain };
}

/**
 * Works out a turn's words from the steps that have completed so far, and never from what they streamed. So each reply
 * is whole, and nothing is left of an attempt that was abandoned.
 */
export async function composeWords(
  tx: Transaction,
  engine: Pick<EngineServices, 'programs' | 'masks'>,
  { runId, conversationId, message: stored }: Turn,
): Promise<Words> {
  const runs = await tx.run.findMany({
    where: { conversationId, OR: [{ id: runId }, { rootId: runId }] },
    select: { id: true, parentId: true, parentStep: true, programId: true },
    orderBy: { id: 'asc' },
  });
  const programIds = runs.map(({ programId }) => programId);
  const programs = await engine.programs.loadAll(tx, programIds);
  const nodesOf = new Map(runs.map(({ id, programId }) => [id, required(programs.get(programId)).nodes]));
  const runIds = [...nodesOf.keys()];
  const speakers = [...programs.values()].flatMap(({ nodes }) =>
    [...nodes.values()].filter(({ spec, config }) => spec.replyAt?.(config)).map(({ id }) => id),
  );
  const steps = await tx.step.findMany({
    where: { runId: { in: runIds }, nodeId: { in: speakers }, status: 'COMPLETED' },
  });
  const maskOf = await engine.masks.ofRunIds(tx, runIds);
  const { replyLength } = required(programs.get(required(programIds[0]))).language.limits;

  const replies: Record<keyof Words, string>[] = [];
  let room = replyLength;
  for await (const { runId: id, nodeId, ...step } of unpackSteps(tx, inOrderOfBeginning(runId, runs, steps))) {
    const plain = replyOf(required(nodesOf.get(id)?.get(nodeId)), step);
    if (!plain) continue;
    replies.push({ plain, masked: maskOf.get(id)?.reply(nodeId, plain) ?? plain });
    room -= plain.length;
    if (room < 0) break;
  }
  const joined = (form: keyof Words) => cutTo(replyLength, replies.map((reply) => reply[form]).join(BETWEEN_REPLIES));
  const message = decodeJson<string>(stored);
  return {
    plain: { message, reply: joined('plain') },
    masked: { message: maskOf.get(runId)?.text(message) ?? message, reply: joined('masked') },
  };
}

/** A loop can say more than a process can hold, and a turn whose words could not be stored could never end. */
async function* unpackSteps(tx: Transaction, steps: Step[]) {
  for (let done = 0; done < steps.length; done += STEPS_AT_ONCE) {
    const some = steps.slice(done, done + STEPS_AT_ONCE);
    const valueOf = await unpackAll(
      tx,
      some.flatMap(({ input, outcome }) => [input, outcome]),
    );
    for (const { runId, nodeId, input, outcome } of some) {
      yield { runId, nodeId, input: valueOf(input), outcome: valueOf<StepOutcome>(outcome) };
    }
  }
}

function cutTo(length: number, text: string): string {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;
}

/** The steps of a child run stand in the place of the step that started it. */
function inOrderOfBeginning(rootId: string, runs: Member[], steps: Step[]): Step[] {
  const parts = new Map<string | null, { number: number; list(): Step[] }[]>();
  const within = (runId: string) =>
    (parts.get(runId) ?? []).toSorted((a, b) => a.number - b.number).flatMap((part) => part.list());
  for (const step of steps) ensure(parts, step.runId, () => []).push({ number: step.number, list: () => [step] });
  for (const { id, parentId, parentStep } of runs) {
    ensure(parts, parentId, () => []).push({ number: parentStep ?? 0, list: () => within(id) });
  }
  return within(rootId);
}
