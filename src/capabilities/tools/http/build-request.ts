import { type JsonObject, own } from '../../../base/json.js';
import type { CallOptions } from '../../../nodes/ports.js';
import { type Pair, allPairs, encodeBody, pairsOf } from '../../outbound/encode.js';
import type { OutboundRequest } from '../../outbound/send.js';
import type { HttpSettings, Parameter } from './define-http-tool.js';
import { appendQuery, fillUrl, inputFailure } from './url-template.js';

/** Each input goes to one place: the URL's braces, a parameter or the body. The rest fill the body, or else the query. */
export function buildRequest(
  subject: string,
  http: HttpSettings & { url: string },
  input: JsonObject,
  { signal, idempotencyKey }: CallOptions,
): OutboundRequest {
  const { method, parameters = [], bodyInput, contentType = 'application/json', hasBody = method !== 'GET' } = http;
  const placed = new Set([...http.urlInputs, ...parameters.map((parameter) => parameter.input), bodyInput]);
  const rest = Object.fromEntries(Object.entries(input).filter(([name]) => !placed.has(name)));
  const sentIn = (place: Parameter['in']) =>
    parameters
      .filter((parameter) => parameter.in === place)
      .flatMap(({ input: key, name, style }) => pairsOf(name ?? key, own(input, key) ?? null, style));

  const restIsBody = hasBody && bodyInput === undefined;
  const filled = fillUrl(subject, http.url, { ...input, ...Object.fromEntries(sentIn('PATH')) });
  const url = appendQuery(subject, filled, [...sentIn('QUERY'), ...(restIsBody ? [] : allPairs(rest))]);
  const headers = {
    accept: 'application/json, */*;q=0.8',
    ...Object.fromEntries(sentIn('HEADER').map((pair) => headerOf(subject, pair))),
    'idempotency-key': idempotencyKey,
  };
  const content = restIsBody ? rest : bodyInput === undefined ? undefined : own(input, bodyInput);
  if (content === undefined) return { method, url, headers, signal };
  const body = encodeBody(content, contentType);
  if (body === undefined) throw inputFailure(subject, 'sends a form, so its body must be an object');
  return { method, url, headers: { ...headers, 'content-type': contentType }, body, signal };
}

function headerOf(subject: string, [name, value]: Pair): Pair {
  if (/^[\t\x20-\x7e]*$/.test(value)) return [name.toLowerCase(), value];
  throw inputFailure(subject, `can send only printable ASCII on one line in the header ${name}`);
}
