import type { JsonObject } from '../../base/json.js';
import type { ToolCall } from '../../nodes/ports/models.js';
import type { Tokens } from './cost.js';

/** What one event of a stream adds to a reply, whichever provider sent it. */
export interface Piece {
  content?: string;
  reasoning?: string;
  /** So far, in all. */
  tokens?: Tokens;
  /** The last piece of a reply that came to its end has this. */
  ending?: Ending;
}

export interface Ending {
  reason: 'done' | 'outOfTokens' | 'refused';
  toolCalls: ToolCall[];
  thoughts: JsonObject[];
}
