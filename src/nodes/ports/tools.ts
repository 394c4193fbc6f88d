import type { Json, JsonObject } from '../../base/json.js';
import type { CallOptions } from '../ports.js';

export interface Tools {
  describe(name: string): Promise<ToolDescription>;
  call(name: string, input: JsonObject, options: CallOptions): Promise<Json>;
}

interface ToolDescription {
  description?: string;
  inputSchema?: Json;
  idempotent: boolean;
}
