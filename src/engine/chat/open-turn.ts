import { fileIdsIn } from '../../base/file-value.js';
import { type JsonObject, decodeJson } from '../../base/json.js';
import { required } from '../../base/required.js';
import { Packer } from '../../db/blobs.js';
import type { Run, Transaction } from '../../db/database.js';
import { holdFiles, recordFileUses, selectFiles } from '../../db/file-rows.js';
import { MOST_REMEMBERED_TURNS } from '../../nodes/llm/memory.js';
import type { Chat, Exchange } from '../../nodes/node-type.js';
import type { LoadedProgram } from '../programs.js';
import { hasCallees } from '../trace/masking/late-links.js';
import { unpackAll } from '../unpack-all.js';
import { carriedInto } from './fields.js';
import { storedWords } from './words.js';

type Opening = Partial<Pick<Run, 'input' | 'chat'>>;

/**
 * What the first claim of a turn writes to its run: all that it takes from the conversation, so that a recovery and the
 * trace need nothing else. Undefined while an earlier turn is unfinished, and nothing for a run that is no turn.
 */
export async function openTurn(tx: Transaction, run: Run, program: LoadedProgram): Promise<Opening | undefined> {
  const { conversationId, turn: number } = run;
  if (conversationId === null || number === null) return {};
  if ((await tx.turn.count({ where: { conversationId, finishedAt: null, number: { lt: number } } })) > 0) {
    return undefined;
  }

  const { conversation, message, files } = await tx.turn.findUniqueOrThrow({
    where: { conversationId_number: { conversationId, number } },
    include: { conversation: true },
  });
  const { endUserId } = conversation;
  const chat: Chat = {
    sys: { message: decodeJson<string>(message), files: decodeJson(files), conversationId, turn: number, endUserId },
    memory: await selectMemory(tx, conversationId, program),
    ...(conversation.secrets && { secrets: decodeJson<string[]>(conversation.secrets) }),
  };
  const carried = carriedInto(program, decodeJson<JsonObject>(conversation.fields));
  await shareFiles(tx, run, [...fileIdsIn(carried)]);

  const packer = new Packer(run.tenantId, run.id);
  const given = (await unpackAll(tx, [run.input], packer))<JsonObject>(run.input);
  const opening = { input: packer.pack({ ...carried, ...given }), chat: packer.pack(chat) };
  packer.flush(tx);
  return opening;
}

/** A child run is in the chat of the turn above it. */
export async function selectChat(tx: Transaction, { conversationId, rootId, chat }: Run): Promise<Run['chat']> {
  if (conversationId === null || rootId === null) return chat;
  return required(await tx.run.findUnique({ where: { id: rootId }, select: { chat: true } })).chat;
}

function turnsRemembered(program: LoadedProgram): number {
  if (program.children.length > 0 || hasCallees(program)) return MOST_REMEMBERED_TURNS;
  return Math.max(0, ...[...program.nodes.values()].map(({ spec, config }) => spec.remembers?.(config) ?? 0));
}

/**
 * Masked, since the new run's trace shows it, and does not know what was sensitive in another run. Its length is
 * bounded because only a completed turn pushes an old one out: memory too long to send would fail every later turn.
 */
async function selectMemory(tx: Transaction, conversationId: string, program: LoadedProgram): Promise<Exchange[]> {
  const take = turnsRemembered(program);
  if (take === 0) return [];
  const turns = await tx.turn.findMany({
    where: { conversationId, status: 'COMPLETED' },
    orderBy: { number: 'desc' },
    take,
  });
  const memory: Exchange[] = [];
  let room = program.language.limits.memoryLength;
  for (const turn of turns) {
    const { masked } = storedWords(turn);
    room -= masked.message.length + masked.reply.length;
    if (room < 0) break;
    memory.unshift(masked);
  }
  return memory;
}

/** A field can hold any made-up value, so only the files that an earlier turn used pass on. */
async function shareFiles(tx: Transaction, run: Run, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await holdFiles(tx, ids);
  const files = await selectFiles(tx, ids, { uses: { some: { run: { conversationId: run.conversationId } } } });
  const fileIds = files.map(({ id }) => id);
  await recordFileUses(tx, run, fileIds);
}
