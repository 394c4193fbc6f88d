import { decodeText } from '../base/decode-text.js';
import { UserError } from '../base/errors.js';
import type { Json } from '../base/json.js';
import type { Limits } from '../base/limits.js';
import { readInput } from '../base/read-input.js';

/** Fastify's own parsers would put U+FFFD for each byte that is not UTF-8, and go on. */
export function readBodyText(body: Buffer | undefined): string {
  const text = body ? decodeText(body) : '';
  if (text === undefined)
    throw new UserError('BAD_REQUEST', 'The body is not text in UTF-8. Send it in that encoding.');
  return text;
}

/** Users' data may hold a key such as `__proto__`. Weft never copies keys by assignment, so it is as harmless as any other. */
export function readJsonBody(body: Buffer | undefined, limits: Limits): Json {
  return body?.length ? readInput(readBodyText(body), 'The body', limits, 'BAD_REQUEST') : {};
}
