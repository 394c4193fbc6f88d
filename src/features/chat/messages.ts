import { type Json, decodeJson } from '../../base/json.js';
import type { RunStatus, Transaction, Turn } from '../../db/database.js';
import { composeWords, storedWords } from '../../engine/chat/words.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, numberAfter, pageSizeOf, toPage } from '../pages.js';
import type { Conversation } from './conversations.js';

export interface Message {
  id: string;
  /** A turn's two messages are at twice its number, and one past that. */
  position: number;
  turn: number;
  role: 'USER' | 'ASSISTANT';
  text: string;
  files: Json[];
  status: RunStatus;
  runId: string;
  createdAt: Date;
}

/** Newest first. */
export async function listMessages(
  ctx: RequestContext,
  conversation: Conversation,
  request: PageRequest,
): Promise<Page<Message>> {
  const size = pageSizeOf(ctx, request);
  const { after } = request;
  const before = after ? numberAfter(request) : Infinity;

  const messages = await ctx.transaction(async (tx) => {
    const turns = await tx.turn.findMany({
      where: { conversationId: conversation.id, ...(after && { number: { lt: Math.ceil(before / 2) } }) },
      orderBy: { number: 'desc' },
      take: Math.ceil(size / 2) + 1,
    });
    const found: Message[] = [];
    for (const turn of turns) found.push(...(await messagesOf(ctx, tx, conversation, turn)));
    return found.filter(({ position }) => position < before);
  });
  return toPage(messages, size, ({ position }) => String(position));
}

/** The reply to the message that started a run, as it is now. */
export function readReply(ctx: RequestContext, conversation: Conversation, number: number): Promise<Message | null> {
  return ctx.transaction(async (tx) => {
    const turn = await tx.turn.findFirst({ where: { conversationId: conversation.id, number } });
    return turn && (await messagesOf(ctx, tx, conversation, turn))[0];
  });
}

/** A reply is meant for the conversation's owner. To anyone else it is part of a trace. */
async function messagesOf(
  { actor, engine }: RequestContext,
  tx: Transaction,
  { id, ownerId }: Conversation,
  turn: Turn,
): Promise<[reply: Message, message: Message]> {
  const { number, runId, createdAt, finishedAt } = turn;
  // The status comes first, so that a final one never goes with half a reply.
  const status =
    turn.status ?? (await tx.run.findUniqueOrThrow({ where: { id: runId }, select: { status: true } })).status;
  const words = finishedAt ? storedWords(turn) : await composeWords(tx, engine, turn);
  const { message, reply } = actor.id === ownerId ? words.plain : words.masked;
  const at = (position: number) => ({ id: `${id}-${position}`, position, turn: number, status, runId });
  return [
    { ...at(2 * number + 1), role: 'ASSISTANT', text: reply, files: [], createdAt: finishedAt ?? createdAt },
    { ...at(2 * number), role: 'USER', text: message, files: decodeJson<Json[]>(turn.files), createdAt },
  ];
}
