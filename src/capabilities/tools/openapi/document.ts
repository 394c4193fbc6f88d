import { unescape } from 'node:querystring';
import { UserError } from '../../../base/errors.js';
import { type Json, type JsonObject, objectOf, own } from '../../../base/json.js';

const LONGEST_CHAIN = 20;

/** Why one operation cannot be a tool. The others still can. */
export function unsupported(reason: string, code = 'INPUT_INVALID'): UserError {
  return new UserError(code, reason, 'document');
}

export function stringOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function requireOpenApi(value: Json): JsonObject {
  const { openapi, swagger } = objectOf(value);
  if (swagger !== undefined) throw unsupported('This is a Swagger 2 document. Convert it to OpenAPI 3 first.');
  // In YAML an unquoted 3.0 is the number 3.
  if (/^"?3(\.[01]\b|"?$)/.test(JSON.stringify(openapi ?? null))) return objectOf(value);
  throw unsupported('This is not an OpenAPI 3.0 or 3.1 document: its `openapi` key names neither.');
}

/** Only ever looks within the document. */
export function lookUp(document: JsonObject, ref: string): Json {
  const shown = ref.slice(0, 200);
  if (!ref.startsWith('#/'))
    throw unsupported(`It refers to ${shown}, outside the document. Bundle the document first.`);
  let value: Json | undefined = document;
  for (const segment of ref.slice(2).split('/')) {
    const key = unescape(segment).replaceAll('~1', '/').replaceAll('~0', '~');
    value = typeof value === 'object' && value !== null ? own(value as JsonObject, key) : undefined;
  }
  if (value === undefined) throw unsupported(`It refers to ${shown}, which the document does not have.`);
  return value;
}

/** The object that a value is, or refers to. */
export function follow(document: JsonObject, value: Json | undefined): JsonObject {
  let object = objectOf(value);
  for (let hops = 0; typeof object.$ref === 'string'; hops++) {
    if (hops === LONGEST_CHAIN) throw unsupported('It has references that lead only to each other.');
    object = objectOf(lookUp(document, object.$ref));
  }
  return object;
}
