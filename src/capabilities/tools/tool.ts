import { type Json, isJsonObject } from '../../base/json.js';
import { type Endpoint, createEndpoint } from '../outbound/endpoint.js';
import type { Kind } from '../registry/kind.js';
import { type Validate, compileSchema } from './json-schema.js';

export interface ToolSettings {
  description?: string;
  inputSchema?: Json;
  outputSchema?: Json;
  idempotent: boolean;
  http: { method: string; urlInputs: string[] };
}

/** The URL is here because any part of it may be a credential. */
export interface ToolSecrets {
  url: string;
  headers: Record<string, string>;
}

export interface Tool {
  idempotent: boolean;
  validateInput?: Validate;
  validateOutput?: Validate;
  endpoint: Endpoint;
  http: ToolSettings['http'] & { url: string };
}

export const toolKind: Kind<ToolSettings, ToolSecrets, Tool> = {
  name: 'tool',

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
