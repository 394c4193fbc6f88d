import { z } from 'zod';
import { UserError, messageOf } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { describeExcess } from '../../base/json-size.js';
import type { Limits } from '../../base/limits.js';
import type { Definition } from '../registry/kind.js';
import { capabilityName, parseRegistration } from '../registry/registration.js';
import { compileSchema } from './json-schema.js';
import { findTemplateProblem, placeholdersOf } from './url-template.js';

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

const SCHEMA_BYTES = 256 * 1024;
/** Of the URL, and of all headers together: about what servers accept. */
const HEAD_LENGTH = 16 * 1024;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OUR_HEADERS = /^(host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect|idempotency-key)$/i;

const headers = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .regex(/^[\t\x20-\x7e]*$/, 'expected printable ASCII on one line'),
  )
  .superRefine((given, context) => {
    const names = Object.keys(given);
    // A name that is no name may be a whole header, secret included, so it is not quoted.
    if (!names.every((name) => HEADER_NAME.test(name))) context.addIssue('a name holds a character that HTTP forbids');
    for (const name of names) if (OUR_HEADERS.test(name)) context.addIssue(`Weft sets ${name} itself`);
    if (Object.entries(given).flat().join('').length > HEAD_LENGTH) {
      context.addIssue(`together they are longer than the limit of ${HEAD_LENGTH} characters`);
    }
  });

const registration = z.strictObject({
  name: capabilityName,
  description: z.string().nullish(),
  inputSchema: z.custom<Json>().optional(),
  outputSchema: z.custom<Json>().optional(),
  idempotent: z.boolean().nullish(),
  http: z.strictObject({
    method: z
      .string()
      .toUpperCase()
      .pipe(z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])),
    url: z
      .string()
      .max(HEAD_LENGTH)
      .superRefine((url, context) => {
        const problem = findTemplateProblem(url);
        if (problem) context.addIssue(problem);
      }),
    headers: headers.nullish(),
  }),
});

export function defineTool(input: unknown, limits: Limits): Definition<ToolSettings, ToolSecrets> {
  const { name, description, inputSchema, outputSchema, idempotent, http } = parseRegistration(registration, input);
  return {
    name,
    settings: {
      description: description ?? undefined,
      inputSchema: acceptSchema(inputSchema, 'inputSchema', limits),
      outputSchema: acceptSchema(outputSchema, 'outputSchema', limits),
      idempotent: idempotent ?? http.method === 'GET',
      http: { method: http.method, urlInputs: placeholdersOf(http.url) },
    },
    secrets: {
      url: http.url,
      headers: Object.fromEntries(Object.entries(http.headers ?? {}).map(([key, value]) => [key.toLowerCase(), value])),
    },
  };
}

function acceptSchema(schema: Json | undefined, path: string, { jsonDepth }: Limits): Json | undefined {
  if (schema === undefined || schema === null) return undefined;
  const excess = describeExcess(schema, { jsonDepth, valueBytes: SCHEMA_BYTES });
  if (excess) throw new UserError('LIMIT_EXCEEDED', `${path} ${excess}.`, path);
  try {
    compileSchema(schema);
    return schema;
  } catch (error) {
    throw new UserError('INPUT_INVALID', `${path} is not valid: ${messageOf(error)}.`, path);
  }
}
