import { StepError } from '../../../base/errors.js';
import { describeExcess } from '../../../base/json-size.js';
import { type Json, type JsonObject } from '../../../base/json.js';
import type { Limits } from '../../../base/limits.js';
import type { CallOptions } from '../../../nodes/ports.js';
import type { HttpCall, HttpReply } from '../../../nodes/ports/connections.js';
import { hideLinks } from '../../files/links.js';
import { allPairs, encodeBody, textOf } from '../../outbound/encode.js';
import { type Endpoint, createEndpoint } from '../../outbound/endpoint.js';
import { HEAD_LENGTH } from '../../outbound/headers.js';
import { readResult, readText } from '../../outbound/read-reply.js';
import type { Send } from '../../outbound/send.js';
import { createScrubber } from '../../secrets/scrubber.js';
import { type Connection, invalidRequest } from '../connection.js';
import { belowBase, wholeUrl } from './build-url.js';

export async function sendRequest(
  connection: Connection<'HTTP'> | undefined,
  request: HttpCall,
  { send, limits, signal, idempotencyKey }: CallOptions & { send: Send; limits: Limits },
): Promise<HttpReply> {
  const { method, target, body, anyStatus } = request;
  const query = allPairs(request.query);
  const url = connection ? belowBase(connection.baseUrl, target, query) : wholeUrl(target, query);
  const endpoint = connection?.endpoint ?? unregistered(url);
  const given = headersOf(request.headers, endpoint);
  const contentType =
    { ...given, ...endpoint.secretHeaders }['content-type'] ??
    (typeof body === 'string' ? 'text/plain; charset=utf-8' : 'application/json');
  const headers = {
    accept: 'application/json, */*;q=0.8',
    ...(body !== null && { 'content-type': contentType }),
    ...given,
    'idempotency-key': idempotencyKey,
  };

  const reply = await send(endpoint, { method, url, headers, body: bodyOf(body, contentType), signal, anyStatus });
  const result = readResult(endpoint.subject, await readText(reply), reply.contentType, limits);
  const excess = describeExcess(result, limits);
  if (excess) {
    throw new StepError('LIMIT_EXCEEDED', `${endpoint.subject} gave a reply that ${excess}.`, {
      hint: 'Ask it for less.',
    });
  }
  // A cookie that a connection's credentials earned is a credential too.
  const shown = Object.entries(reply.headers).filter(([name]) => !connection || name !== 'set-cookie');
  const { scrubber } = endpoint;
  return {
    status: reply.status,
    headers: Object.fromEntries(
      shown.map(([name, value]) => [scrubber.text(name), scrubber.text(hideLinks([value ?? []].flat().join(', ')))]),
    ),
    body: scrubber.result(result),
  };
}

/** Its URL is in the workflow or in its data, so it has nothing to hide. */
function unregistered(url: URL): Endpoint {
  const endpoint = createEndpoint({ kind: 'server', name: url.host, global: false }, url.href, {});
  return { ...endpoint, scrubber: createScrubber([]) };
}

/** Null is left out. */
function headersOf(values: JsonObject, { secretHeaders }: Endpoint): Record<string, string> {
  const pairs = Object.entries(values)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => [name.toLowerCase(), textOf(value)] as const);
  if (pairs.flat().join('').length > HEAD_LENGTH) {
    throw invalidRequest(`the headers are longer than the limit of ${HEAD_LENGTH} characters`);
  }
  for (const [name, value] of pairs) {
    if (Object.hasOwn(secretHeaders, name)) throw invalidRequest(`the connection sets the header ${name} itself`);
    if (/[^\t\x20-\x7e]/.test(value)) throw invalidRequest(`the header ${name} is not printable ASCII on one line`);
  }
  return Object.fromEntries(pairs);
}

function bodyOf(body: Json, contentType: string): string | undefined {
  if (body === null) return undefined;
  const encoded = encodeBody(body, contentType);
  if (encoded === undefined) throw invalidRequest('the body of a form has to be an object');
  return encoded;
}
