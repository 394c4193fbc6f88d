import { z } from 'zod';
import type { Json } from '../base/json.js';
import { type Field, type Fields, fieldTypes } from './field.js';
import { fieldNameSchema, keyedSchema, nameSchema } from './names.js';

/** Any JSON at all. A document is JSON before it gets here, so there is nothing to check or to copy. */
export const jsonSchema = z.unknown().refine((json) => json !== undefined, 'is missing') as z.ZodType<Json>;

const describing = {
  type: z.enum(fieldTypes),
  required: z.boolean().optional(),
  default: jsonSchema.optional(),
  enum: z.array(jsonSchema).min(1).optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  maxLength: z.int().min(0).optional(),
  title: z.string().optional(),
  description: z.string().optional(),
  sensitive: z.boolean().optional(),
  items: z.lazy(() => fieldSchema).optional(),
  properties: keyedSchema(
    undefined,
    z.lazy(() => fieldSchema),
  ).optional(),
};

export const fieldSchema: z.ZodType<Field> = z.strictObject(describing);

export const formFieldsSchema: z.ZodType<Fields> = keyedSchema(nameSchema, fieldSchema);

export const stateFieldSchema: z.ZodType<Field> = z.strictObject({
  ...describing,
  input: z.boolean().optional(),
  reducer: z.string().optional(),
  scope: z.enum(['conversation']).optional().describe('Keeps the field from one turn of a chat to the next.'),
});

export const stateSchema: z.ZodType<Fields> = keyedSchema(fieldNameSchema, stateFieldSchema);
