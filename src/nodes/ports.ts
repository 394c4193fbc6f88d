import type { Json, JsonObject } from '../base/json.js';

/** The outside world as one tenant's nodes see it. A port fails with a `StepError` that holds no secret. */
export interface Ports {
  models: Models;
  tools: Tools;
}

export interface CallOptions {
  /** An aborted call fails with the signal's reason. */
  signal: AbortSignal;
  idempotencyKey: string;
}

interface Models {
  /** Streams one reply. It never retries: attempts belong to the engine. */
  chat(name: string, request: ChatRequest): Promise<ChatReply>;
}

export type ChatMessage = { role: 'system' | 'user' | 'assistant'; content: string };

export interface ChatRequest extends CallOptions {
  messages: ChatMessage[];
  temperature?: number;
  maxTokens?: number;
  /** A piece of the reply's text. Empty text is only a sign of life, such as reasoning. */
  onToken(text: string): void;
  /** Called once for a call that used tokens, also if it then fails. */
  onUsage(usage: Usage): void;
}

export interface ChatReply {
  text: string;
  reasoning: string | null;
  usage: Usage;
}

export type Usage = {
  inputTokens: number;
  outputTokens: number;
  /** Null where the price is unknown. */
  costUsd: number | null;
};

interface Tools {
  isIdempotent(name: string): Promise<boolean>;
  call(name: string, input: JsonObject, options: CallOptions): Promise<Json>;
}
