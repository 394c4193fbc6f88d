// Node 20's own reads windows-1252 as Latin-1, which has no € or curly quotes.
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { isFarTooDeep } from '../../base/json-depth.js';
import type { Json } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import { parseJson } from '../../base/parse-json.js';
import { hideLinks } from '../files/links.js';
import { depthFailure } from './failures.js';

/** A reply's body in the charset that it declares, or else in UTF-8, without the file links that it repeats. */
export async function readText(reply: { contentType: string; body: AsyncIterable<Buffer> }): Promise<string> {
  // `buffer` of node:stream/consumers goes through a Blob, which costs as much as the request.
  const chunks = [];
  for await (const chunk of reply.body) chunks.push(chunk);
  return hideLinks(decoderFor(reply.contentType).decode(Buffer.concat(chunks)));
}

function decoderFor(contentType: string) {
  // JSON is UTF-8 whatever its label says, and some frameworks label every reply ISO-8859-1.
  const charset = /json/i.test(contentType) ? undefined : /;\s*charset="?([\w-]+)/i.exec(contentType)?.[1];
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}

/** Servers often mislabel an object or a list, but plain text such as `1.10` has to stay as it is. */
export function readResult(subject: string, body: string, contentType: string, limits: Limits): Json {
  if (body === '') return null;
  if (!/json/i.test(contentType) && !/^\s*[{[]/.test(body)) return body;
  if (isFarTooDeep(body, limits)) throw depthFailure(subject, limits);
  try {
    return parseJson(body);
  } catch {
    return body;
  }
}
