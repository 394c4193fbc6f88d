import type { Validate } from '../../base/json-schema.js';
import { type JsonObject, jsonPointer } from '../../base/json.js';

/** A field that is not set maps to null. Where the schema has no room for null, the input counts as not given. */
export function fitInput(validate: Validate | undefined, input: JsonObject): { input: JsonObject; problem?: string } {
  const mismatch = validate?.(input);
  if (!mismatch) return { input };
  const given = Object.entries(input).filter(
    ([key, value]) => value !== null || jsonPointer([key]) !== mismatch.pointer,
  );
  if (given.length < Object.keys(input).length) return fitInput(validate, Object.fromEntries(given));
  return { input, problem: mismatch.message };
}
