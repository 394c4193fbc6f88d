import { isJsonObject } from '../../base/json.js';
import type { Kind } from '../registry/kind.js';
import { type Tool, openTool } from './call-tool.js';
import { type HttpSecrets, type HttpSettings, defineHttpTool } from './http/define-http-tool.js';
import { httpInvoker } from './http/http-invoker.js';
import type { ToolSettings } from './tool.js';

export const toolKind: Kind<ToolSettings & { http?: HttpSettings }, HttpSecrets, Tool> = {
  name: 'tool',
  define: (registration, { limits }) => defineHttpTool(registration, limits),
  credentials: { keys: ['http.headers'], sentTo: ({ secrets }) => new URL(secrets.url).origin },
  open: (tool) => openTool(tool.settings, httpInvoker(tool, tool.settings.http!, tool.secrets)),
  describe: signatureOf,
};

/** What the URL needs is required, whether or not the schema says so. */
function signatureOf({ inputSchema, outputSchema, http }: ToolSettings & { http?: HttpSettings }) {
  if (!http?.urlInputs.length) return { inputSchema, outputSchema };
  const schema = isJsonObject(inputSchema) ? inputSchema : {};
  const required = new Set([...(Array.isArray(schema.required) ? schema.required : []), ...http.urlInputs]);
  return { inputSchema: { ...schema, required: [...required] }, outputSchema };
}
