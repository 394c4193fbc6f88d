import { z } from 'zod';
import { UserError } from '../base/errors.js';
import { jsonPointer } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import { required } from '../base/required.js';
import type { Catalogue } from '../ir/check.js';
import { readDocumentFile } from './read-file.js';

// The shape that GraphQL gives the inputs of `modelRegister` and `toolRegister`. Registering checks the rest.
const model = z.strictObject({
  name: z.string(),
  provider: z.enum(['OPENAI_COMPATIBLE', 'ANTHROPIC']),
  model: z.string(),
  baseUrl: z.string().optional(),
  apiKey: z.string().optional(),
  inputUsdPerMillion: z.number().optional(),
  outputUsdPerMillion: z.number().optional(),
});

const tool = z.strictObject({
  name: z.string(),
  description: z.string().optional(),
  inputSchema: z.json().optional(),
  outputSchema: z.json().optional(),
  idempotent: z.boolean().optional(),
  http: z.looseObject({ method: z.string(), url: z.string() }),
});

const knowledgeBase = z.strictObject({
  name: z.string(),
  description: z.string().optional(),
  embeddingModel: z.string().optional(),
  chunkSize: z.number().optional(),
  documents: z.array(z.strictObject({ name: z.string(), text: z.string(), metadata: z.json().optional() })).default([]),
});

const SERVER_KEYS = ['http', 'postgres', 'smtp', 'webhook'];
const connection = z
  .looseObject({ name: z.string() })
  .refine((entry) => SERVER_KEYS.filter((key) => entry[key]).length === 1, `needs one of ${SERVER_KEYS.join(', ')}`);

const fileSchema = z.strictObject({
  models: z.array(model).default([]),
  tools: z.array(tool).default([]),
  connections: z.array(connection).default([]),
  knowledgeBases: z.array(knowledgeBase).default([]),
});

export type CapabilitiesFile = z.infer<typeof fileSchema>;

export async function readCapabilitiesFile(path: string, limits: Limits): Promise<CapabilitiesFile> {
  const file = await readDocumentFile(path, limits);
  const result = fileSchema.safeParse(file.value);
  if (result.success) return result.data;
  const issue = required(result.error.issues[0]);
  const pointer = jsonPointer(issue.path);
  throw new UserError('INPUT_INVALID', `${file.place(pointer)}: ${issue.message} (at ${pointer || 'the top'})`);
}

export function catalogueOf({ models, tools, connections, knowledgeBases }: CapabilitiesFile): Catalogue {
  const kinds = new Map<string, Map<string, ReturnType<Catalogue['find']>>>([
    ['model', new Map(models.map(({ name }) => [name, {}]))],
    ['knowledgeBase', new Map(knowledgeBases.map(({ name }) => [name, {}]))],
    [
      'connection',
      new Map(connections.map((entry) => [entry.name, { type: SERVER_KEYS.find((key) => entry[key])?.toUpperCase() }])),
    ],
    ['tool', new Map(tools.map((entry) => [entry.name, entry]))],
  ]);
  return {
    find: (kind, name) => kinds.get(kind)?.get(name),
    names: (kind) => [...(kinds.get(kind)?.keys() ?? [])],
  };
}
