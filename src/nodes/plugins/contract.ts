// A plugin is often plain JavaScript, so what the types promise of it is checked here when it is used.
import { z } from 'zod';
import { formFieldsSchema } from '../../ir/field-schema.js';
import { fieldTypes } from '../../ir/field.js';
import { parseShape } from '../../ir/shape.js';

const name = z.string().regex(/^[A-Za-z][\w.-]*$/, 'must be a letter followed by letters, digits, _, . or -');
const code = z.string().regex(/^\w+$/, 'must be letters, digits and _');
const method = z.custom((given) => typeof given === 'function', 'must be a function');
const object = z.looseObject({});

const everyNodeType = z.strictObject({
  type: name,
  description: z.string(),
  // zod's `instanceof` goes by traits, and so holds for the schemas of another copy.
  config: z.custom((given) => given instanceof z.ZodObject, 'must be a z.strictObject of zod 4'),
  flow: z.enum(['choose', 'end']).optional(),
  result: z
    .union([method, formFieldsSchema], 'must be fields by name, such as { text: { type: "string" } }')
    .optional(),
  output: method.optional(),
  check: method.optional(),
  input: method.optional(),
  conclude: method.optional(),
});

export const contract = {
  nodeType: z.discriminatedUnion(
    'effect',
    [
      everyNodeType.extend({ effect: z.literal('none'), execute: method.optional() }),
      everyNodeType.extend({
        effect: z.enum(['read', 'write', 'model']),
        execute: method,
        idempotent: method.optional(),
      }),
      everyNodeType.extend({ effect: z.literal('wait'), request: method, overdue: method.optional() }),
    ],
    'must be "none", "read", "write", "model" or "wait"',
  ),
  reducer: z.strictObject({
    name,
    types: z.array(z.enum(fieldTypes)).optional(),
    commutes: z.boolean().optional(),
    updateField: method.optional(),
    reduce: method,
  }),
  fields: formFieldsSchema,
  output: z.strictObject({ keys: z.union([z.array(z.string()), z.literal('state')]), alone: z.boolean() }).optional(),
  problems: z
    .array(
      z.object({
        code,
        severity: z.enum(['ERROR', 'WARNING']),
        path: z.string(),
        message: z.string(),
        hint: z.string(),
      }),
    )
    .default([]),
  conclusion: z
    .strictObject({
      exit: z.string('must be the name of a key of the config, such as "emptyNext"').optional(),
      reset: z.array(z.string()).optional(),
      writes: object.optional(),
      branches: z
        .array(z.object({ when: z.string().nullable(), values: object, taken: z.boolean(), next: z.array(z.string()) }))
        .optional(),
      yields: z.union([object, z.literal('state')]).optional(),
      stops: z.enum(['run', 'loop']).optional(),
    })
    .optional(),
  request: z.strictObject({ kind: z.literal('timer'), dueAt: z.date() }),
  usage: z.object({ inputTokens: z.int().min(0), outputTokens: z.int().min(0), costUsd: z.number().nullable() }),
  stepError: z.object({
    code,
    message: z.string(),
    options: z.object({
      hint: z.string().optional(),
      retryable: z.boolean().optional(),
      status: z.int().optional(),
      retryAfterMs: z.number().optional(),
    }),
  }),
};

/** Gives the value back as it is, or throws a sentence about `subject` that names the first key that does not fit. */
export function requireShape<Value>(schema: z.ZodType, value: Value, subject: string): Value {
  const [issue] = parseShape(schema, value).error?.issues ?? [];
  if (!issue) return value;
  const where = issue.path.length > 0 ? `\`${issue.path.join('.')}\`` : 'it';
  const problem =
    issue.code === 'unrecognized_keys'
      ? `has the key \`${issue.keys[0]}\`, and may have ${issue.message}`
      : issue.message;
  throw new Error(`${subject} is shaped wrongly: ${where} ${problem}.`);
}
