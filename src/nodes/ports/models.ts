import type { JsonObject } from '../../base/json.js';

export interface Models {
  /** Streams one reply. It never retries: attempts belong to the engine. */
  chat(name: string, request: ChatRequest): Promise<ChatReply>;
  /** One vector for each text, in order, and all of one length. */
  embed(name: string, texts: string[], options: ModelCallOptions): Promise<number[][]>;
}

export interface ModelCallOptions {
  /** An aborted call fails with the signal's reason. */
  signal: AbortSignal;
  idempotencyKey: string;
  /** Called once for each request that used tokens, also if it fails, and for an aborted one during the abort. */
  onUsage(usage: Usage): void;
}

export interface ChatRequest extends ModelCallOptions {
  messages: ChatMessage[];
  temperature?: number;
  maxTokens?: number;
  /** Further keys of the request's body, in the provider's own words. */
  options?: JsonObject;
  tools?: OfferedTool[];
  /** A piece of the reply's text. Empty text is only a sign of life, such as reasoning. */
  onToken(text: string): void;
}

export type ChatMessage =
  | { role: 'system'; content: string }
  | { role: 'user'; content: string; images?: Image[] }
  | { role: 'assistant'; content: string; toolCalls?: ToolCall[]; thoughts?: JsonObject[] }
  | { role: 'tool'; content: string; toolCallId: string; failed: boolean };

export type Image = { mediaType: string; base64: string };

export type OfferedTool = { name: string; description?: string; inputSchema: JsonObject };

/** In a reply, `arguments` is as the model wrote it. In a request it has to be a JSON object. */
export type ToolCall = { id: string; name: string; arguments: string };

export type ChatReply = {
  text: string;
  reasoning: string | null;
  usage: Usage;
  toolCalls: ToolCall[];
  /** The reasoning behind tool calls, in the form in which its provider wants it back with their results. */
  thoughts: JsonObject[];
};

export type Usage = {
  inputTokens: number;
  outputTokens: number;
  /** Null where the price is unknown. */
  costUsd: number | null;
};
