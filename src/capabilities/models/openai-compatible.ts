import type { BaseLanguageModelInput } from '@langchain/core/language_models/base';
import { AIMessageChunk } from '@langchain/core/messages';
import { ChatOpenAICompletions } from '@langchain/openai';
import { z } from 'zod';
import { StepError } from '../../base/errors.js';
import type { ChatRequest } from '../../nodes/ports.js';
import type { Send } from '../outbound/send.js';
import type { Tokens } from './cost.js';
import type { Model } from './model.js';

/** One event of a provider's stream. */
export interface Piece {
  content: string;
  reasoning: string;
  finishReason?: string;
  tokens?: Tokens;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NEWLINE = 10;
const count = z.int32().nonnegative();
const reportedUsage = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count.nullish() }).nullish(),
});

class PrivateChat extends ChatOpenAICompletions {
  /** The inherited one sets up callbacks, which send prompts to LangSmith or the console if the environment says so. */
  override async *_streamIterator(input: BaseLanguageModelInput, options: this['ParsedCallOptions']) {
    const messages = PrivateChat._convertInputToPromptValue(input).toChatMessages();
    for await (const { message, generationInfo } of this._streamResponseChunks(messages, options)) {
      Object.assign(message.response_metadata, generationInfo);
      yield message as AIMessageChunk;
    }
  }

  /** The inherited one lets content that is not text be skipped, and misses reasoning under some servers' name for it. */
  protected override _convertCompletionsDeltaToBaseMessageChunk(
    delta: Record<string, unknown>,
    event: { usage?: unknown },
  ) {
    const content = delta.content ?? '';
    if (typeof content !== 'string') throw new Error('its content is not text');
    return new AIMessageChunk({
      content,
      additional_kwargs: { reasoning: delta.reasoning_content ?? delta.reasoning },
      response_metadata: { usage: event.usage },
    });
  }
}

export async function* streamOpenAiCompatible(send: Send, model: Model, request: ChatRequest): AsyncGenerator<Piece> {
  const { messages, temperature, maxTokens, signal, idempotencyKey } = request;
  const url = new URL(model.baseUrl);
  url.pathname = `${url.pathname.replace(/\/$/, '')}/chat/completions`;
  const headers = {
    'content-type': 'application/json',
    accept: 'text/event-stream',
    'idempotency-key': idempotencyKey,
  };
  // The client rewrites the errors of its `fetch`, and ours say more.
  let failure: StepError | undefined;

  /** Only the body is the client's. Its address and headers would take in settings from the process's environment. */
  async function fetch(_url: unknown, init?: RequestInit): Promise<Response> {
    try {
      const reply = await send(model.endpoint, { method: 'POST', url, headers, body: init?.body as string, signal });
      return new Response(inWholeLines(reply.body));
    } catch (error) {
      if (error instanceof StepError) failure = error;
      throw error;
    }
  }

  const chat = new PrivateChat({
    model: model.model,
    temperature,
    maxTokens,
    streamUsage: true,
    maxRetries: 0,
    timeout: LONGEST_TIMER_MS,
    apiKey: 'unused',
    configuration: { baseURL: url.origin, fetch, logLevel: 'off' },
  });
  try {
    for await (const chunk of await chat.stream(messages, { signal })) yield pieceOf(chunk);
  } catch (error) {
    throw failure ?? error;
  }
}

function pieceOf({ text, additional_kwargs: { reasoning }, response_metadata: metadata }: AIMessageChunk): Piece {
  const usage = metadata.usage ? reportedUsage.safeParse(metadata.usage).data : undefined;
  return {
    content: text,
    reasoning: typeof reasoning === 'string' ? reasoning : '',
    finishReason: typeof metadata.finish_reason === 'string' ? metadata.finish_reason : undefined,
    tokens: usage && {
      input: usage.prompt_tokens,
      output: usage.completion_tokens,
      cached: usage.prompt_tokens_details?.cached_tokens ?? 0,
    },
  };
}

/** The client scans an unfinished event again at every chunk, which is quadratic for a long one. */
async function* inWholeLines(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  for await (const chunk of body) {
    held.push(chunk);
    if (chunk.includes(NEWLINE)) yield Buffer.concat(held.splice(0));
  }
  if (held.length > 0) yield Buffer.concat(held);
}
