import { StepError, messageOf } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { type Validate, compileSchema } from '../tools/json-schema.js';

/** A program keeps its nodes' configs, so a schema is compiled once for all of its runs. */
const compiled = new WeakMap<JsonObject, Validate>();

export function findMismatch(schema: JsonObject, reply: Json): string | undefined {
  const validate = compiled.get(schema) ?? compile(schema);
  compiled.set(schema, validate);
  return validate(reply)?.message;
}

function compile(schema: JsonObject): Validate {
  try {
    return compileSchema(schema);
  } catch (error) {
    throw new StepError('NODE_ERROR', `Its outputSchema cannot be used: ${messageOf(error)}.`);
  }
}
