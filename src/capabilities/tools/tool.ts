import { isJsonObject } from '../../base/json.js';
import { type Endpoint, createEndpoint } from '../outbound/endpoint.js';
import type { Kind } from '../registry/kind.js';
import { type ToolSecrets, type ToolSettings, defineTool } from './define-tool.js';
import { type Validate, compileSchema } from './json-schema.js';

export interface Tool {
  idempotent: boolean;
  validateInput?: Validate;
  validateOutput?: Validate;
  endpoint: Endpoint;
  http: ToolSettings['http'] & { url: string };
}

export const toolKind: Kind<ToolSettings, ToolSecrets, Tool> = {
  name: 'tool',
  define: (registration, { limits }) => defineTool(registration, limits),
  credentials: { keys: ['http.headers'], sentTo: ({ secrets }) => new URL(secrets.url).origin },

  open({ settings: { idempotent, inputSchema, outputSchema, http }, secrets: { url, headers }, ...capability }) {
    return {
      idempotent,
      validateInput: inputSchema === undefined ? undefined : compileSchema(inputSchema),
      validateOutput: outputSchema === undefined ? undefined : compileSchema(outputSchema),
      endpoint: createEndpoint(capability, url, headers),
      http: { ...http, url },
    };
  },

  /** What the URL needs is required, whether or not the schema says so. */
  describe({ inputSchema, outputSchema, http }) {
    if (http.urlInputs.length === 0) return { inputSchema, outputSchema };
    const schema = isJsonObject(inputSchema) ? inputSchema : {};
    const required = new Set([...(Array.isArray(schema.required) ? schema.required : []), ...http.urlInputs]);
    return { inputSchema: { ...schema, required: [...required] }, outputSchema };
  },
};
