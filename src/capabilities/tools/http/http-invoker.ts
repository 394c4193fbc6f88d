import type { Json, JsonObject } from '../../../base/json.js';
import { parseJson } from '../../../base/parse-json.js';
import { createEndpoint } from '../../outbound/endpoint.js';
import { readText } from '../../outbound/read-text.js';
import type { Invoker } from '../tool.js';
import { buildRequest } from './build-request.js';
import type { HttpSecrets, HttpSettings } from './define-http-tool.js';

export function httpInvoker(
  capability: Parameters<typeof createEndpoint>[0],
  http: HttpSettings,
  { url, headers }: HttpSecrets,
): Invoker {
  const endpoint = createEndpoint(capability, url, headers);
  const { subject, scrubber } = endpoint;
  return {
    subject,
    scrubber,
    async invoke({ send, files }, input, options) {
      const linked = (await files.withUrls(input)) as JsonObject;
      const reply = await send(endpoint, buildRequest(subject, { ...http, url }, linked, options));
      const body = await readText(reply);
      return { result: readResult(body, reply.contentType), text: body };
    },
  };
}

/** Servers often mislabel an object or a list, but plain text such as `1.10` has to stay as it is. */
export function readResult(body: string, contentType: string): Json {
  if (body === '') return null;
  if (!/json/i.test(contentType) && !/^\s*[{[]/.test(body)) return body;
  try {
    return parseJson(body);
  } catch {
    return body;
  }
}
