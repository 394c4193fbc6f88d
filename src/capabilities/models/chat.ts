import { ZodError } from 'zod';
import { StepError, messageOf } from '../../base/errors.js';
import { type JsonObject, mapValues } from '../../base/json.js';
import type { ChatReply, ChatRequest, ToolCall } from '../../nodes/ports/models.js';
import { excerpt } from '../outbound/failures.js';
import type { Send } from '../outbound/send.js';
import { type Tokens, usageOf } from './cost.js';
import type { Model } from './model.js';
import { streamOpenAi } from './openai/stream.js';
import type { Ending } from './piece.js';
import { type Parts, ThinkingSplitter, splitAtLoneClose } from './thinking.js';

export async function chat(send: Send, model: Model, request: ChatRequest): Promise<ChatReply> {
  const { signal } = request;
  const { scrubber } = model.endpoint;
  const stream =
    model.provider === 'ANTHROPIC' ? (await import('./anthropic/stream.js')).streamAnthropic : streamOpenAi;
  const splitter = new ThinkingSplitter();
  const scrubbed = scrubber.stream();
  const reply = { text: '', reasoning: '' };
  let ending: Ending | undefined;
  let tokens: Tokens | undefined;

  function take({ text, reasoning }: Parts): void {
    reply.text += text;
    reply.reasoning += reasoning;
    request.onToken(text);
  }
  const reportUsed = () => tokens && request.onUsage(usageOf(model, tokens));

  // The step may be over, and its run too, by the time that an aborted stream has wound down.
  signal.addEventListener('abort', reportUsed);
  try {
    for await (const piece of stream(send, model, request)) {
      reply.reasoning += piece.reasoning ?? '';
      tokens = piece.tokens ?? tokens;
      ending = piece.ending;
      take(splitter.push(scrubbed.push(piece.content ?? '')));
    }
    signal.throwIfAborted();
    if (!ending) throw new Error('it stopped before its end');
  } catch (error) {
    signal.throwIfAborted();
    reportUsed();
    throw error instanceof StepError ? error : unreadable(model, error);
  } finally {
    signal.removeEventListener('abort', reportUsed);
  }

  take(splitter.push(scrubbed.end()));
  take(splitter.end());
  const usage = usageOf(model, tokens);
  request.onUsage(usage);
  const { text, reasoning } = reply.reasoning === '' ? splitAtLoneClose(reply.text) : reply;
  checkEnding(model, ending, text);
  return {
    text,
    reasoning: scrubber.text(reasoning).trim() || null,
    usage,
    toolCalls: ending.toolCalls.map((call) => mapValues(call, (part) => scrubber.text(part)) as ToolCall),
    thoughts: scrubber.result(ending.thoughts) as JsonObject[],
  };
}

function checkEnding({ endpoint: { subject } }: Model, { reason, toolCalls }: Ending, text: string): void {
  if (reason === 'refused') {
    throw new StepError('MODEL_REFUSED', `${subject} refused, or was stopped by its provider's content filter.`, {
      hint: 'Reword the prompt, or add an errorNext.',
    });
  }
  if (reason === 'outOfTokens' && (text === '' || toolCalls.length > 0)) {
    const when = toolCalls.length > 0 ? 'while it was calling a tool' : 'before it began its answer';
    throw new StepError('MODEL_OUT_OF_TOKENS', `${subject} ran out of tokens ${when}.`, {
      hint: 'Raise maxTokens: reasoning counts against it.',
    });
  }
}

function unreadable(model: Model, error: unknown): StepError {
  const message = `${model.endpoint.subject} sent a reply that cannot be used: ${causeOf(model, error)}.`;
  return new StepError('MODEL_REPLY_INVALID', message, {
    hint: 'If this keeps happening, ask a developer to check its provider and baseUrl.',
    retryable: true,
  });
}

function causeOf({ endpoint }: Model, error: unknown): string {
  // The parser quotes a few characters of its input, and a few characters of a secret cannot be recognised.
  if (error instanceof SyntaxError) return 'it is not JSON';
  if (error instanceof ZodError) return `an event's ${error.issues[0]?.path.join('.') || 'data'} is of the wrong type`;
  return excerpt(endpoint, messageOf(error));
}
