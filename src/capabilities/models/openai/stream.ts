import { ChatOpenAICompletions, type OpenAIClient } from '@langchain/openai';
import { z } from 'zod';
import type { ChatRequest, ToolCall } from '../../../nodes/ports/models.js';
import type { Send } from '../../outbound/send.js';
import type { Tokens } from '../cost.js';
import { guardClient } from '../guard-client.js';
import type { Model } from '../model.js';
import type { Ending, Piece } from '../piece.js';
import { bodyOf } from './request.js';

/** How OpenRouter, vLLM and DeepSeek say that they gave up midway. */
const GAVE_UP = new Set(['error', 'abort', 'insufficient_system_resource']);
const reasons = new Map<string, Ending['reason']>([
  ['length', 'outOfTokens'],
  ['content_filter', 'refused'],
]);

const text = z.string().nullish();
const count = z.int32().nonnegative();
const usageSchema = z.object({
  prompt_tokens: count,
  completion_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count.nullish() }).nullish(),
  /** DeepSeek's word for cached tokens. */
  prompt_cache_hit_tokens: count.nullish(),
});
const callSchema = z.object({
  index: count.nullish(),
  id: text,
  function: z.object({ name: text, arguments: text }).nullish(),
});
const deltaSchema = z.object({
  content: text,
  refusal: text,
  reasoning_content: text,
  /** Ollama's and vLLM's word for it. */
  reasoning: text.catch(null),
  tool_calls: z.array(callSchema).nullish(),
});
const eventSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema.nullish(), finish_reason: text })).nullish(),
  usage: usageSchema.nullish().catch(null),
});

/**
 * The events are read as the provider sent them. LangChain's own `stream` skips a finishing event that has no delta,
 * keeps usage until the end, and sets up callbacks that send prompts to LangSmith if the environment says so.
 */
export async function* streamOpenAi(send: Send, model: Model, request: ChatRequest): AsyncGenerator<Piece> {
  const { temperature, maxTokens, signal } = request;
  const { options, rethrow } = guardClient(send, model, request, { path: '/chat/completions' });
  const client = new ChatOpenAICompletions({
    model: model.model,
    temperature,
    maxTokens,
    maxRetries: 0,
    timeout: options.timeout,
    apiKey: 'unused',
    configuration: options,
  });
  const body: object = { ...client.invocationParams(undefined, { streaming: true }), ...bodyOf(request), stream: true };
  const params = body as OpenAIClient.Chat.ChatCompletionCreateParamsStreaming;
  yield* readEvents(await client.completionWithRetry(params, { signal }).catch(rethrow));
}

async function* readEvents(events: AsyncIterable<unknown>): AsyncGenerator<Piece> {
  const calls = new ToolCallJoiner();
  let finishReason: string | undefined;
  let refused = false;
  let thought = '';

  for await (const event of events) {
    const { choices, usage } = eventSchema.parse(event);
    const { delta, finish_reason } = choices?.[0] ?? {};
    finishReason = finish_reason || finishReason;
    refused ||= Boolean(delta?.refusal);
    thought += delta?.reasoning_content ?? '';
    for (const part of delta?.tool_calls ?? []) calls.add(part);
    const reasoning = delta?.reasoning_content ?? delta?.reasoning ?? '';
    yield { content: delta?.content ?? '', reasoning, tokens: usage ? tokensOf(usage) : undefined };
  }

  if (finishReason === undefined || GAVE_UP.has(finishReason)) return;
  // Ollama and some of OpenAI's models finish a reply that calls tools with `stop`, so only the calls tell.
  const reason = refused ? 'refused' : (reasons.get(finishReason) ?? 'done');
  const thoughts = thought ? [{ type: 'reasoning_content', text: thought }] : [];
  yield { ending: { reason, toolCalls: calls.all, thoughts } };
}

function tokensOf(usage: z.infer<typeof usageSchema>): Tokens {
  const cached = usage.prompt_tokens_details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0;
  return { input: usage.prompt_tokens, output: usage.completion_tokens, cached };
}

/** A call comes in parts under one index. Ollama has given every call the same index or none, so a new id begins one. */
class ToolCallJoiner {
  readonly all: ToolCall[] = [];
  readonly #byIndex = new Map<number, ToolCall>();

  add({ index, id, function: part }: z.infer<typeof callSchema>): void {
    let call = this.#byIndex.get(index ?? 0);
    if (!call || (id && id !== call.id && part?.name)) {
      call = { id: id || `call_${this.all.length}`, name: '', arguments: '' };
      this.#byIndex.set(index ?? 0, call);
      this.all.push(call);
    }
    call.name ||= part?.name ?? '';
    call.arguments += part?.arguments ?? '';
  }
}
