import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import type { CallOptions } from '../../../nodes/ports.js';

/** How long a server has to take note that its session is over. */
export const FAREWELL_MS = 1000;

/** What a session lends its transport. */
export interface Wire extends CallOptions {
  /** Undefined if the text is not a message. */
  parse(text: string): JSONRPCMessage | undefined;
  /** Ends the session with this error. */
  fail(error: unknown): void;
}
