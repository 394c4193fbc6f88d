import { z } from 'zod';
import { UserError } from '../../base/errors.js';

export const capabilityName = z
  .string()
  .regex(
    /^(?!\s)[^\p{Cc}\p{Cs}]{1,128}(?<!\s)$/u,
    'expected 1 to 128 characters on one line, with no space around them',
  );

/** GraphQL gives null for an input that is cleared, which here means the same as one that is left out. */
export const optional = <T>(schema: z.ZodType<T>) => schema.nullish().transform((given) => given ?? undefined);

/** The message names the field and never quotes its value, which may be a secret. */
export function parseRegistration<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = issue?.path.join('.');
  throw new UserError('INPUT_INVALID', `${path || 'The input'} is not valid: ${issue?.message}.`, path || undefined);
}
