import type { JsonObject } from '../../../base/json.js';
import { createEndpoint } from '../../outbound/endpoint.js';
import { readResult, readText } from '../../outbound/read-reply.js';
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
    async invoke({ send, files, limits }, input, options) {
      const linked = (await files.withUrls(input)) as JsonObject;
      const reply = await send(endpoint, buildRequest(subject, { ...http, url }, linked, options));
      const body = await readText(reply);
      return { result: readResult(subject, body, reply.contentType, limits), text: body };
    },
  };
}
