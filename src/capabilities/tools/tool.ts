import type { Json, JsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { CallOptions } from '../../nodes/ports.js';
import type { Files } from '../../nodes/ports/files.js';
import type { Endpoint } from '../outbound/endpoint.js';
import type { Send } from '../outbound/send.js';

/** What every tool shows, wherever it comes from. */
export interface ToolSettings {
  source: 'HTTP' | 'MCP' | 'BUILT_IN' | 'PLUGIN';
  description?: string;
  inputSchema?: Json;
  outputSchema?: Json;
  idempotent: boolean;
}

/** What the calling tenant lends a tool. */
export interface ToolContext {
  tenantId: string;
  send: Send;
  files: Files;
  limits: Limits;
}

/** How a tool of one source is reached. Checking and scrubbing are the same for all, and are left to `callTool`. */
export interface Invoker extends Pick<Endpoint, 'subject' | 'scrubber'> {
  /** `text` is the JSON that the result was read from, if long numbers in it were kept as text. */
  invoke(context: ToolContext, input: JsonObject, options: CallOptions): Promise<{ result: Json; text?: string }>;
}

/** An operation of a document, or a tool of a server, that did not become a tool. */
export interface Skipped {
  name: string;
  reason: string;
}
