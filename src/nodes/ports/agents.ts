import type { JsonObject } from '../../base/json.js';
import type { CallOptions } from '../ports.js';

export interface Agents {
  /** Hands a remote agent its request. It is given a callback URL for the wait, if there is one to answer. */
  send(name: string, input: JsonObject, options: CallOptions & { waitId?: string }): Promise<void>;
}
