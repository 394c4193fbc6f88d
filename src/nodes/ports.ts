import type { Agents } from './ports/agents.js';
import type { Connections } from './ports/connections.js';
import type { Files } from './ports/files.js';
import type { Knowledge } from './ports/knowledge.js';
import type { Models } from './ports/models.js';
import type { Sandbox } from './ports/sandbox.js';
import type { Tools } from './ports/tools.js';

export type { Usage } from './ports/models.js';

/** The outside world as one tenant's nodes see it. A port fails with a `StepError` that holds no secret. */
export interface Ports {
  agents: Agents;
  connections: Connections;
  files: Files;
  knowledge: Knowledge;
  models: Models;
  sandbox: Sandbox;
  tools: Tools;
}

export interface CallOptions {
  /** An aborted call fails with the signal's reason. */
  signal: AbortSignal;
  idempotencyKey: string;
}
