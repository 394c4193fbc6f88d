import type { Json, JsonObject } from '../base/json.js';
import type { Models } from './ports/models.js';

export type { Usage } from './ports/models.js';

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

interface Tools {
  isIdempotent(name: string): Promise<boolean>;
  call(name: string, input: JsonObject, options: CallOptions): Promise<Json>;
}
