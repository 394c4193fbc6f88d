import { ChatAnthropic } from '@langchain/anthropic';
import { z } from 'zod';
import type { JsonObject } from '../../../base/json.js';
import type { ChatRequest } from '../../../nodes/ports/models.js';
import type { Send } from '../../outbound/send.js';
import type { Tokens } from '../cost.js';
import { guardClient } from '../guard-client.js';
import type { Model } from '../model.js';
import type { Ending, Piece } from '../piece.js';
import { bodyOf } from './request.js';

const target = { path: '/messages', headers: { 'anthropic-version': '2023-06-01' } };
const reasons = new Map<string, Ending['reason']>([
  ['max_tokens', 'outOfTokens'],
  ['model_context_window_exceeded', 'outOfTokens'],
  ['refusal', 'refused'],
]);

const text = z.string().default('');
const count = z.int32().nonnegative().nullish();
const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
const reported = usageSchema.nullish().catch(null);
const blockSchema = z.object({ type: text, id: text, name: text, text, thinking: text, signature: text, data: text });
const eventSchema = z.object({
  index: z.int().default(0),
  message: z.object({ usage: reported }).optional(),
  usage: reported,
  content_block: blockSchema.optional(),
  delta: z
    .object({ text, thinking: text, signature: text, partial_json: text, stop_reason: z.string().nullish() })
    .optional(),
});

type Block = z.infer<typeof blockSchema> & { json: string };
type Counts = z.infer<typeof usageSchema>;

/** LangChain's own `stream` keeps the input's tokens until the end, and may send prompts to LangSmith. */
class RawChat extends ChatAnthropic {
  events(body: object, signal: AbortSignal): Promise<AsyncIterable<unknown>> {
    const params = { ...this.invocationParams(), ...body, stream: true };
    return this.createStreamWithRetry(params as Parameters<RawChat['createStreamWithRetry']>[0], { signal });
  }
}

export async function* streamAnthropic(send: Send, model: Model, request: ChatRequest): AsyncGenerator<Piece> {
  const { options, rethrow } = guardClient(send, model, request, target);
  const client = new RawChat({
    model: model.model,
    maxTokens: request.maxTokens,
    maxRetries: 0,
    apiKey: 'unused',
    clientOptions: { ...options, authToken: null, openTelemetry: false, streamIdleTimeout: null },
  });
  yield* readEvents(await client.events(bodyOf(request), request.signal).catch(rethrow));
}

async function* readEvents(events: AsyncIterable<unknown>): AsyncGenerator<Piece> {
  const blocks = new Map<number, Block>();
  let counts: Counts | undefined;
  let stopReason: string | undefined;

  for await (const event of events) {
    const { index, message, usage = message?.usage, content_block: opened, delta } = eventSchema.parse(event);
    // Each count is a total so far, and a later event may leave it out.
    if (usage) counts = { ...counts, ...Object.fromEntries(Object.entries(usage).filter(([, n]) => n !== null)) };
    if (opened) blocks.set(index, { ...opened, json: '' });
    const block = blocks.get(index);
    if (block && delta) {
      block.thinking += delta.thinking;
      block.signature += delta.signature;
      block.json += delta.partial_json;
    }
    stopReason = delta?.stop_reason ?? stopReason;
    const added = delta ?? opened;
    yield { content: added?.text, reasoning: added?.thinking, tokens: counts && tokensOf(counts) };
  }

  if (stopReason === undefined) return;
  const all = [...blocks.values()];
  const toolCalls = all.flatMap(({ type, id, name, json }) =>
    type === 'tool_use' ? { id, name, arguments: json } : [],
  );
  yield { ending: { reason: reasons.get(stopReason) ?? 'done', toolCalls, thoughts: all.flatMap(thoughtsOf) } };
}

/** Unlike OpenAI's, the count of input tokens leaves out those that the cache gave or took. */
function tokensOf(counts: Counts): Tokens {
  const cached = counts.cache_read_input_tokens ?? 0;
  const cacheWritten = counts.cache_creation_input_tokens ?? 0;
  const input = (counts.input_tokens ?? 0) + cached + cacheWritten;
  return { input, output: counts.output_tokens ?? 0, cached, cacheWritten };
}

function thoughtsOf({ type, thinking, signature, data }: Block): JsonObject[] {
  if (type === 'thinking') return [{ type, thinking, signature }];
  return type === 'redacted_thinking' ? [{ type, data }] : [];
}
