import { isJsonObject, listOf, objectOf } from '../../base/json.js';
import { required } from '../../base/required.js';
import { type McpRegistration, type McpSettings, defineMcpTool, mcpInvoker } from './mcp/mcp-tool.js';
import type { Address } from './mcp/server-kind.js';
import type { Kind } from '../registry/kind.js';
import { type Tool, openTool } from './call-tool.js';
import { type HttpSecrets, type HttpSettings, defineHttpTool } from './http/define-http-tool.js';
import { httpInvoker } from './http/http-invoker.js';
import type { ToolSettings } from './tool.js';

/** A stored tool has one of the two. */
export type StoredSettings = ToolSettings & { http?: HttpSettings; mcp?: McpSettings };

export const toolKind: Kind<StoredSettings, Address, Tool> = {
  name: 'tool',
  define: (registration, { limits }) =>
    isJsonObject(registration) && 'mcp' in registration
      ? defineMcpTool(registration as unknown as McpRegistration)
      : defineHttpTool(registration, limits),
  credentials: {
    keys: ['http.headers'],
    sentTo: ({ secrets }) => ('url' in secrets ? new URL(secrets.url).origin : undefined),
  },

  open({ settings, secrets, ...capability }) {
    if (settings.mcp) return openTool(settings, mcpInvoker(capability, settings.mcp, secrets));
    return openTool(settings, httpInvoker(capability, required(settings.http), secrets as HttpSecrets));
  },

  /** What the URL needs is required, whether or not the schema says so. */
  describe({ inputSchema, outputSchema, http }) {
    if (!http?.urlInputs.length) return { inputSchema, outputSchema };
    const schema = objectOf(inputSchema);
    const needed = new Set([...listOf(schema.required), ...http.urlInputs]);
    return { inputSchema: { ...schema, required: [...needed] }, outputSchema };
  },
};
