import type { Json, JsonObject } from '../base/json.js';
import type { CallOptions } from './ports.js';
import type { Files } from './ports/files.js';

/** A tool that runs in Weft's own process, for every tenant. */
export interface CodeTool<Input = JsonObject> {
  name: string;
  description: string;
  inputSchema?: Json;
  outputSchema?: Json;
  /** Whether a call may be repeated. By default it may not. */
  idempotent?: boolean;
  execute(input: Input, call: CallOptions & { tenantId: string; files: Files }): Promise<Json | void> | Json | void;
}

/** `Input` is the author's word for what `inputSchema` lets through. */
export function defineTool<Input = JsonObject>(tool: CodeTool<Input>): CodeTool {
  return tool as CodeTool;
}
