import { StepError, messageOf } from '../../base/errors.js';
import type { ChatReply, ChatRequest } from '../../nodes/ports.js';
import { excerpt } from '../outbound/failures.js';
import type { Send } from '../outbound/send.js';
import { type Tokens, usageOf } from './cost.js';
import type { Model } from './model.js';
import { streamOpenAiCompatible } from './openai-compatible.js';
import { type Parts, ThinkingSplitter } from './thinking.js';

/** How OpenRouter, vLLM and DeepSeek say that they gave up midway. */
const GAVE_UP = new Set(['error', 'abort', 'insufficient_system_resource']);

export async function chat(send: Send, model: Model, request: ChatRequest): Promise<ChatReply> {
  const { scrubber } = model.endpoint;
  const splitter = new ThinkingSplitter();
  const scrubbed = scrubber.stream();
  const reply = { text: '', reasoning: '' };
  let finishReason: string | undefined;
  let tokens: Tokens | undefined;

  function take({ text, reasoning }: Parts): void {
    reply.text += text;
    reply.reasoning += reasoning;
    request.onToken(text);
  }

  try {
    for await (const piece of streamOpenAiCompatible(send, model, request)) {
      reply.reasoning += piece.reasoning;
      take(splitter.push(scrubbed.push(piece.content)));
      finishReason = piece.finishReason || finishReason;
      tokens = piece.tokens ?? tokens;
    }
    if (finishReason === undefined || GAVE_UP.has(finishReason)) throw new Error('it stopped before its end');
  } catch (error) {
    if (tokens) request.onUsage(usageOf(model, tokens));
    request.signal.throwIfAborted();
    throw error instanceof StepError ? error : unreadable(model, error);
  }

  take(splitter.push(scrubbed.end()));
  take(splitter.end());
  const usage = usageOf(model, tokens);
  request.onUsage(usage);
  checkFinish(model, finishReason, reply.text);
  return { text: reply.text, reasoning: scrubber.text(reply.reasoning).trim() || null, usage };
}

function checkFinish({ endpoint: { subject } }: Model, finishReason: string, text: string): void {
  if (finishReason === 'content_filter') {
    throw new StepError('MODEL_REFUSED', `${subject} was stopped by its provider's content filter.`, {
      hint: 'Reword the prompt, or add an errorNext.',
    });
  }
  if (finishReason === 'length' && text === '') {
    throw new StepError('MODEL_OUT_OF_TOKENS', `${subject} ran out of tokens before it began its answer.`, {
      hint: 'Raise maxTokens: reasoning counts against it.',
    });
  }
}

function unreadable({ endpoint }: Model, error: unknown): StepError {
  // The parser quotes a few characters of its input, and a few characters of a secret cannot be recognised.
  const cause = error instanceof SyntaxError ? 'it is not JSON' : excerpt(endpoint, messageOf(error));
  return new StepError('MODEL_REPLY_INVALID', `${endpoint.subject} sent a reply that cannot be used: ${cause}.`, {
    hint: 'If this keeps happening, ask a developer to check that its baseUrl leads to an OpenAI-compatible API.',
    retryable: true,
  });
}
