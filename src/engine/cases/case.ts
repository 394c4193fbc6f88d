import { z } from 'zod';
import { UserError } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { nearest } from '../../base/nearest.js';
import { keyedSchema, nameSchema } from '../../ir/names.js';
import { parseShape } from '../../ir/shape.js';
import { nameOfPart, shorten } from '../../ir/values/wording.js';

const NAME_LENGTH = 255;
const CENTURY_MS = 100 * 365 * 24 * 60 * 60 * 1000;
const OUTCOMES = ['returns', 'fails', 'decides', 'late', 'child'] as const;

const failure = z.strictObject({
  code: nameSchema.optional(),
  message: z.string().optional(),
  status: z.int().min(100).max(599).optional(),
  retryable: z.boolean().optional(),
  idempotent: z.boolean().optional(),
});

const decision = z.strictObject({
  approved: z.boolean(),
  comment: z.string().optional(),
  data: keyedSchema().optional(),
});

export type Mock = {
  returns?: Json;
  fails?: z.output<typeof failure>;
  decides?: z.output<typeof decision>;
  late?: true;
  child?: Mocks;
  afterMs?: number;
  iteration?: number[];
  visit?: number;
};

/** By node id. */
export type Mocks = Record<string, Mock | Mock[]>;

const mock: z.ZodType<Mock> = z
  .strictObject({
    returns: z.custom<Json>().optional(),
    fails: failure.optional(),
    decides: decision.optional(),
    late: z.literal(true).optional(),
    child: z.lazy(() => mocks).optional(),
    afterMs: z.number().min(0).max(CENTURY_MS).optional(),
    iteration: z.array(z.int().min(0)).optional(),
    visit: z.int().min(1).optional(),
  })
  .refine((given) => OUTCOMES.filter((key) => given[key] !== undefined).length === 1, {
    error: `needs exactly one of ${OUTCOMES.join(', ')}`,
  })
  .refine(({ afterMs, late, child }) => afterMs === undefined || !(late ?? child), {
    error: 'cannot have `afterMs` beside `late` or `child`',
  });

const sequence = z.array(mock).min(1);

// A union would only say that neither form fits.
const oneOrSequence = z.custom<Mock | Mock[]>().check(({ value, issues }) => {
  const found = parseShape<Mock | Mock[]>(Array.isArray(value) ? sequence : mock, value).error?.issues ?? [];
  for (const issue of found) issues.push(issue as z.core.$ZodRawIssue);
});

const mocks: z.ZodType<Mocks> = keyedSchema(undefined, oneOrSequence);

const expectations = z
  .strictObject({
    status: z.enum(['COMPLETED', 'FAILED']).optional(),
    output: keyedSchema().optional(),
    exactOutput: z.boolean().optional(),
    error: z.strictObject({ code: z.string(), nodeId: z.string(), message: z.string() }).partial().optional(),
    path: z.array(z.string()).optional(),
    visits: keyedSchema(undefined, z.int().min(0)).optional(),
    reply: z.string().optional(),
  })
  .refine(({ status, error }) => !error || status !== 'COMPLETED', 'cannot have an `error` for a run that completes')
  .refine(
    ({ status, error, output }) => !output || !(error ?? status === 'FAILED'),
    'cannot have an `output` for a run that fails',
  );

const chat = z.strictObject({
  message: z.string(),
  files: z.array(keyedSchema()).optional(),
  memory: z.array(z.strictObject({ message: z.string(), reply: z.string() })).optional(),
  fields: keyedSchema().optional(),
  turn: z.int().min(1).optional(),
  conversationId: z.string().optional(),
  endUserId: z.string().optional(),
});

/** A case is the same JSON in the API, in a file and in a bundle. It is a stored format. */
const caseSchema = z.strictObject({
  name: nameSchema.max(NAME_LENGTH).refine((name) => name.trim() !== '', 'cannot be blank'),
  description: z.string().optional(),
  input: keyedSchema().optional(),
  chat: chat.optional(),
  sys: z
    .strictObject({
      now: z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T09:00:00Z' }),
      runId: z.string(),
      userId: z.string(),
    })
    .partial()
    .optional(),
  mocks: mocks.optional(),
  expect: expectations.optional(),
});

export type Case = z.output<typeof caseSchema> & JsonObject;
export type Expectations = z.output<typeof expectations>;

/** `keys` lead to the mistake from what was being read. */
export class CaseInvalid extends UserError {
  constructor(
    readonly keys: (string | number)[],
    root: string,
    problem: string,
  ) {
    const path = keys.reduce(nameOfPart, root);
    super('INPUT_INVALID', `\`${path}\` ${problem}`, path);
  }
}

/** Gives back the very JSON that it was given, so that a case keeps the order of its keys. */
export function parseCase(json: Json, root: string, at: number[] = []): Case {
  const issues = parseShape(caseSchema, json).error?.issues ?? [];
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (!issue) return json as Case;

  const keys = [...at, ...(issue.path as (string | number)[])];
  if (issue.code !== 'unrecognized_keys') throw new CaseInvalid(keys, root, `${issue.message}.`);
  const [key = ''] = issue.keys;
  const meant = nearest(key, issue.message.split(', '));
  const hint = meant ? `Did you mean \`${meant}\`?` : `The keys here are ${issue.message}.`;
  throw new CaseInvalid([...keys, key], root, `is not a known key. ${hint}`);
}

export function parseCases(json: Json, root: string): Case[] {
  if (!Array.isArray(json)) throw new CaseInvalid([], root, 'must be a list of cases.');
  const names = new Set<string>();
  return json.map((item, index) => {
    const parsed = parseCase(item, root, [index]);
    if (names.has(parsed.name)) {
      throw new CaseInvalid([index, 'name'], root, `is "${shorten(parsed.name)}", as is that of an earlier case.`);
    }
    names.add(parsed.name);
    return parsed;
  });
}
