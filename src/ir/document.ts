import { z } from 'zod';
import { nameSchema } from './names.js';
import type { NodeSpec } from './node-spec.js';
import { assignments, graphKeys, targets } from './parts.js';

/** The longest delay that a timer can hold. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const DEFAULT_MAX_VISITS = 25;
export const DEFAULT_BACKOFF_MS = 500;

export const documentSchema = z.strictObject({
  $schema: z.string().optional(),
  irVersion: z.literal(1).optional(),
  id: nameSchema,
  version: nameSchema.optional(),
  name: nameSchema,
  description: z.string().optional(),
  ...graphKeys,
  limits: z.strictObject({ maxSteps: z.int().min(1).optional(), timeoutMs: z.int().min(1).optional() }).optional(),
  layout: z.looseObject({}).optional().describe('Belongs to the canvas, and never changes behaviour.'),
});

const everyNode = z.object({
  id: nameSchema,
  type: z.string(),
  name: nameSchema.optional(),
  join: z.enum(['any', 'all', 'first']).optional(),
  maxVisits: z.int().min(1).optional(),
  timeoutMs: z.int().min(1).max(LONGEST_DELAY_MS).optional(),
  retry: z
    .strictObject({
      maxAttempts: z.int().min(1).optional(),
      backoffMs: z.int().min(0).max(LONGEST_DELAY_MS).optional(),
      on: z.array(z.union([z.string(), z.int()], 'must be an error code or a status')).optional(),
    })
    .optional(),
  idempotent: z.boolean().optional(),
  errorNext: targets({ withoutResult: true }).optional(),
  errorMapping: assignments({ over: 'error' }).optional(),
});

const nextKey = { next: targets().optional() };
const resultKey = { outputMapping: assignments({ over: 'result' }).optional() };
const sharedKeys = new WeakMap<NodeSpec, z.ZodObject>();

export function hasNext(spec: NodeSpec): boolean {
  return spec.flow !== 'choose' && spec.flow !== 'end';
}

/** The keys that a node of this type has besides those of its own `config`. */
export function sharedKeysOf(spec: NodeSpec): z.ZodObject {
  let schema = sharedKeys.get(spec);
  if (!schema) {
    schema = everyNode.extend({ ...(hasNext(spec) && nextKey), ...(spec.result && resultKey) });
    sharedKeys.set(spec, schema);
  }
  return schema;
}
