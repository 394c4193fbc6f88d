import { z } from 'zod';
import { measureJson } from '../../base/json-size.js';
import { type Json, type JsonObject, isJsonObject } from '../../base/json.js';

/** A part of an export that Weft cannot say. The message completes "It cannot be translated, because …". */
export class Untranslatable extends Error {}

const DEEPEST = 50;

// Exports leave a key out, set it to null and write a number where text is meant, depending on their age.

export const text = z
  .union([z.string(), z.number(), z.boolean()], 'expected text')
  .nullish()
  .transform((given) => String(given ?? ''));

export const flag = z.unknown().optional().transform(Boolean);

export const count = z.coerce.number().int().min(0).nullish();

export const json = z
  .unknown()
  .optional()
  .transform((given) => (given ?? null) as Json);

export const members = json.transform((given): JsonObject => (isJsonObject(given) ? given : {}));

export function list<Item>(item: z.ZodType<Item>) {
  return z
    .array(item)
    .nullish()
    .transform((given) => given ?? []);
}

export function part<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((given) => given ?? {}, z.object(shape));
}

/** Names a variable: a node's id or a namespace, the variable, and any keys within it. */
export const selector = z.preprocess((given) => (given === '' ? null : given), list(text));

export const namedSelectors = list(z.object({ variable: text, value_selector: selector }));

export function readShape<Shape>(schema: z.ZodType<Shape>, given: unknown): Shape {
  const { data, error } = schema.safeParse(given);
  if (!error) return data;
  const [issue] = error.issues;
  throw new Untranslatable(`\`${issue?.path.join('.') || 'a value'}\` is not as Dify writes it (${issue?.message})`);
}

/** JSON that was written as text has passed no limit yet. */
export function requireShallow(parsed: Json): Json {
  if (measureJson(parsed).depth > DEEPEST) throw new Untranslatable(`it holds JSON of more than ${DEEPEST} levels`);
  return parsed;
}

export function objectAt(whole: Json | undefined, key: string): JsonObject {
  const found = isJsonObject(whole) ? whole[key] : undefined;
  return isJsonObject(found) ? found : {};
}

export function objectsIn(items: Json | undefined): JsonObject[] {
  return Array.isArray(items) ? items.filter(isJsonObject) : [];
}

export function textOf(given: Json | undefined): string {
  return typeof given === 'string' || typeof given === 'number' ? String(given) : '';
}
