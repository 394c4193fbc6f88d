import { type Json, type JsonObject, isJsonObject, own } from '../../../base/json.js';
import type { CallOptions } from '../../../nodes/ports.js';
import type { OutboundRequest } from '../../outbound/send.js';
import { FORM, type HttpSettings, type Parameter } from './define-http-tool.js';
import { type Pair, appendQuery, encodePairs, fillUrl, inputFailure, textOf } from './url-template.js';

const SEPARATORS = { COMMAS: ',', SPACES: ' ', PIPES: '|' };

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

/** Null is left out. Without a style a list repeats its name, and an object is its JSON text. */
function pairsOf(name: string, value: Json, style?: Parameter['style']): Pair[] {
  if (value === null) return [];
  if (style === 'JSON') return [[name, JSON.stringify(value)]];
  if (typeof value !== 'object') return [[name, textOf(value)]];
  if (style === 'BRACKETS')
    return Object.entries(value).flatMap(([key, part]) => pairsOf(`${name}[${key}]`, part, style));
  if (style === 'SPREAD' && isJsonObject(value)) return allPairs(value);

  const given = (items: Json[]) => items.filter((item) => item !== null).map(textOf);
  if (!style || style === 'SPREAD') return given([value].flat()).map((item) => [name, item]);
  const items = Array.isArray(value)
    ? value
    : Object.entries(value)
        .filter(([, part]) => part !== null)
        .flat();
  return items.length === 0 ? [] : [[name, given(items).join(SEPARATORS[style])]];
}

export function allPairs(object: JsonObject): Pair[] {
  return Object.entries(object).flatMap(([name, value]) => pairsOf(name, value));
}

function headerOf(subject: string, [name, value]: Pair): Pair {
  if (/^[\t\x20-\x7e]*$/.test(value)) return [name.toLowerCase(), value];
  throw inputFailure(subject, `can send only printable ASCII on one line in the header ${name}`);
}

/** Undefined for a form that is not an object. */
export function encodeBody(content: Json, contentType: string): string | undefined {
  // Not JSON Lines, whose text is already what the server wants.
  if (/[/+]json\s*(;|$)/i.test(contentType)) return JSON.stringify(content);
  if (!FORM.test(contentType)) return textOf(content);
  if (!isJsonObject(content)) return undefined;
  // Servers that take an object within a form expect it as `address[city]`.
  const styleOf = (value: Json) => ([value].flat().some(isJsonObject) ? 'BRACKETS' : undefined);
  return encodePairs(Object.entries(content).flatMap(([name, value]) => pairsOf(name, value, styleOf(value))));
}
