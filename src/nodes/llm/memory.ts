import { z } from 'zod';
import type { Chat, Exchange } from '../node-type.js';
import type { ChatMessage } from '../ports/models.js';

export const MOST_REMEMBERED_TURNS = 50;

export const memorySchema = z
  .strictObject({ turns: z.int().min(1).max(MOST_REMEMBERED_TURNS) })
  .describe("How many of the chat's earlier turns the model is shown.");

/** The part of a step's input that holds the earlier turns. Outside a chat there is none. */
export function remembered(config: z.output<typeof memorySchema> | undefined, chat?: Chat): { memory?: Exchange[] } {
  return config && chat ? { memory: chat.memory.slice(-config.turns) } : {};
}

/** Puts the earlier turns before the user's closing message. Some providers refuse a message with no content. */
export function withMemory(messages: ChatMessage[], memory: Exchange[] = []): ChatMessage[] {
  const earlier = memory.flatMap(({ message, reply }): ChatMessage[] => [
    { role: 'user', content: message || '(empty)' },
    ...(reply ? [{ role: 'assistant', content: reply } as const] : []),
  ]);
  return messages.toSpliced(messages.at(-1)?.role === 'user' ? -1 : messages.length, 0, ...earlier);
}
