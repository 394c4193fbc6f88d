import { z } from 'zod';
import type { Json } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import { headerName } from '../../../base/header-name.js';
import { STYLES } from '../../outbound/encode.js';
import { HEAD_LENGTH, secretHeaders } from '../../outbound/headers.js';
import type { Definition } from '../../registry/kind.js';
import { capabilityName, optional, parseRegistration } from '../../registry/registration.js';
import { acceptSchema } from '../accept-schema.js';
import type { ToolSettings } from '../tool.js';
import { findTemplateProblem, placeholdersOf } from './url-template.js';

const parameter = z
  .strictObject({
    input: z.string(),
    in: z.enum(['PATH', 'QUERY', 'HEADER']),
    name: optional(z.string().min(1)),
    style: optional(z.enum(STYLES)),
  })
  .superRefine(({ input, in: place, name, style }, context) => {
    if (place === 'QUERY') return;
    // These would let a value choose a header's name, or fill other braces.
    if (style === 'SPREAD' || style === 'BRACKETS') context.addIssue(`the style ${style} is for the query alone`);
    if (place === 'PATH' && name !== undefined) context.addIssue('in the path, an input goes by its own name');
    if (place === 'HEADER')
      headerName.safeParse(name ?? input).error?.issues.forEach(({ message }) => context.addIssue(message));
  })
  .transform((given) => (given.in === 'QUERY' ? given : { ...given, style: given.style ?? ('COMMAS' as const) }));

const request = z
  .strictObject({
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
    headers: secretHeaders.nullish(),
    parameters: optional(z.array(parameter)),
    hasBody: optional(z.boolean()),
    bodyInput: optional(z.string()),
    contentType: optional(z.string().regex(/^[\w.+-]+\/[\w.+-]+(;[\x20-\x7e]*)?$/, 'expected a media type')),
  })
  .refine(
    ({ method, hasBody = method !== 'GET', bodyInput }) => hasBody || bodyInput === undefined,
    'a request without a body has no bodyInput',
  );

const registration = z.strictObject({
  name: capabilityName,
  description: optional(z.string()),
  inputSchema: z.custom<Json>().optional(),
  outputSchema: z.custom<Json>().optional(),
  idempotent: z.boolean().nullish(),
  http: request,
});

export type Parameter = z.output<typeof parameter>;
export type HttpSettings = Omit<z.output<typeof request>, 'url' | 'headers'> & { urlInputs: string[] };

/** The URL is here because any part of it may be a credential. */
export interface HttpSecrets {
  url: string;
  headers: Record<string, string>;
}

export function defineHttpTool(
  input: unknown,
  limits: Limits,
): Definition<ToolSettings & { http: HttpSettings }, HttpSecrets> {
  const { name, description, inputSchema, outputSchema, idempotent, http } = parseRegistration(registration, input);
  const { url, headers, ...shown } = http;
  return {
    name,
    settings: {
      source: 'HTTP',
      description,
      inputSchema: acceptSchema(inputSchema, 'inputSchema', limits),
      outputSchema: acceptSchema(outputSchema, 'outputSchema', limits),
      idempotent: idempotent ?? http.method === 'GET',
      http: { ...shown, urlInputs: placeholdersOf(url) },
    },
    secrets: { url, headers: headers ?? {} },
  };
}
