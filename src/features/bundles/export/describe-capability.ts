import { type JsonObject, decodeJson } from '../../../base/json.js';
import type { AgentSettings } from '../../../capabilities/agents/agent.js';
import type { ConnectionSettings } from '../../../capabilities/connections/connection.js';
import type { BaseSettings } from '../../../capabilities/knowledge/base.js';
import type { ModelSettings } from '../../../capabilities/models/model.js';
import type { McpServerSettings } from '../../../capabilities/tools/mcp/server-kind.js';
import type { StoredSettings } from '../../../capabilities/tools/tool-kind.js';
import type { Capability } from '../../../db/database.js';
import type { BundledCapability } from '../format.js';

type Description = Omit<BundledCapability, 'kind' | 'name'>;

/** What the ids in a capability's settings stand for in the bundle. */
type Origin = Pick<BundledCapability, 'workflow' | 'mcpServer'>;

const LEFT_OUT_OF_CONNECTIONS = {
  HTTP: ['baseUrl', 'headers'],
  POSTGRES: ['url', 'ca'],
  SMTP: ['host', 'port', 'security', 'ca', 'user', 'password', 'from'],
  WEBHOOK: ['url', 'secret', 'headers'],
};
const ADDRESS = ['http.url', 'http.headers'];

const describers: Record<string, (settings: never, origin: Origin) => Description> = {
  model: ({ provider, model, usdPerMillion: prices }: ModelSettings) => ({
    registration: given({ provider, model, inputUsdPerMillion: prices?.input, outputUsdPerMillion: prices?.output }),
    leftOut: ['baseUrl', 'apiKey'],
  }),

  tool({ source, description, inputSchema, outputSchema, idempotent, http }: StoredSettings, { mcpServer }) {
    if (source !== 'HTTP') return { source, mcpServer };
    const { method, parameters, hasBody, bodyInput, contentType, urlInputs } = http ?? {};
    const request = given({ method, parameters, hasBody, bodyInput, contentType });
    return {
      registration: given({ description, inputSchema, outputSchema, idempotent, http: request }),
      leftOut: ADDRESS,
      urlInputs: urlInputs?.length ? urlInputs.toSorted() : undefined,
    };
  },

  mcpServer: ({ transport, prefix, only }: McpServerSettings) => ({
    registration: given({ prefix, only }),
    leftOut: transport === 'HTTP' ? ADDRESS : ['stdio.command', 'stdio.args', 'stdio.env'],
  }),

  connection: ({ type, description, allowWrites, maxRows }: ConnectionSettings) => ({
    registration: given({ description, [type.toLowerCase()]: given({ allowWrites, maxRows }) }),
    leftOut: LEFT_OUT_OF_CONNECTIONS[type].map((key) => `${type.toLowerCase()}.${key}`),
  }),

  knowledgeBase: ({ description, embeddingModel, chunkSize }: BaseSettings) => ({
    registration: given({ description, embeddingModel, chunkSize }),
  }),

  agent: ({ description, inputSchema, outputSchema, workflowId }: AgentSettings, { workflow }) => ({
    registration: given({ description, inputSchema, outputSchema }),
    ...(workflow === undefined ? { leftOut: workflowId ? ['workflowId'] : ADDRESS } : { workflow }),
  }),
};

/**
 * Addresses and credentials are all in a capability's encrypted part, which this is never given. Of its settings, only
 * those named above are copied. Whether it is global is not said, since elsewhere it need not be.
 */
export function describeCapability({ kind, settings }: Pick<Capability, 'kind' | 'settings'>, origin: Origin) {
  return describers[kind]?.(decodeJson<never>(settings), origin);
}

function given(fields: Record<string, unknown>): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => (value ?? null) !== null)) as JsonObject;
}
