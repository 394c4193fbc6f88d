import { type Readable, type Transform, pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { StepError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { CREDENTIAL_NAME } from '../secrets/find-secrets.js';
import type { Endpoint } from './endpoint.js';
import { connectionFailure, egressFailure, sizeFailure, statusFailure } from './failures.js';
import type { Guard } from './guard.js';
import { EgressDenied } from './resolve-host.js';

export interface OutboundRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  /** With `fail`, a redirect is a status like any other that is not a success. */
  redirect?: 'fail';
  /** Every status is then a reply. */
  anyStatus?: boolean;
}

interface OutboundReply {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  contentType: string;
  header(name: string): string | undefined;
  /** Decompressed. Read it to its end or break off, so that the connection is freed. */
  body: AsyncIterable<Buffer>;
}

/** One tenant's way out. It and its reply's body fail with a `StepError`, or with the reason of an abort. */
export type Send = (endpoint: Endpoint, request: OutboundRequest) => Promise<OutboundReply>;

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const decompressors = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

export function createSend(guard: Guard, tenantId: string, limits: Limits): Send {
  async function followRedirects(endpoint: Endpoint, request: OutboundRequest): Promise<Dispatcher.ResponseData> {
    const caller = { tenantId, trustedOrigin: endpoint.trusted ? endpoint.origin : undefined };
    let { method, url, headers, body } = request;
    let { secretHeaders } = endpoint;

    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (url.origin !== endpoint.origin) {
        secretHeaders = {};
        headers = Object.fromEntries(
          Object.entries(headers).filter(([name]) => !CREDENTIAL_NAME.test(name) || name === 'idempotency-key'),
        );
      }
      const response = await guard
        .dispatcherFor(caller, url)
        .request({
          origin: url.origin,
          path: url.pathname + url.search,
          method,
          headers: { 'user-agent': 'weft', ...headers, ...secretHeaders },
          body,
          signal: request.signal,
        })
        .catch((error: unknown) => {
          if (error instanceof EgressDenied) throw egressFailure(endpoint, redirects > 0);
          // The server that redirected the call may have acted on it.
          throw connectionFailure(endpoint, error, { begun: redirects > 0 });
        });
      const location = headerOf(response, 'location');
      if (request.redirect === 'fail' || !REDIRECT_STATUSES.has(response.statusCode) || location === undefined)
        return response;

      await response.body.dump();
      const next = URL.parse(location, url.href);
      if (next?.protocol !== 'http:' && next?.protocol !== 'https:') throw badRedirect(endpoint, 'to no HTTP address');
      url = next;
      if (response.statusCode === 303 ? method !== 'HEAD' : response.statusCode < 303 && method === 'POST') {
        method = 'GET';
        body = undefined;
      }
    }
    throw badRedirect(endpoint, `more than ${MAX_REDIRECTS} times`);
  }

  return async (endpoint, request) => {
    const fail = (error: unknown): never => {
      request.signal.throwIfAborted();
      throw connectionFailure(endpoint, error);
    };
    const response = await followRedirects(endpoint, request).catch(fail);

    async function* readBody(): AsyncGenerator<Buffer> {
      let bytes = 0;
      try {
        for await (const chunk of decompress(response, request.method) as AsyncIterable<Buffer>) {
          bytes += chunk.length;
          if (bytes > limits.responseBytes) throw sizeFailure(endpoint.subject, limits);
          yield chunk;
        }
      } catch (error) {
        fail(error);
      }
    }

    const header = (name: string) => headerOf(response, name);
    const { statusCode: status, headers } = response;
    if (status < 300 || request.anyStatus)
      return { status, headers, contentType: header('content-type') ?? '', header, body: readBody() };
    // The status is the news, even if the explanation is lost.
    const explanation = await text(readBody()).catch(() => '');
    request.signal.throwIfAborted();
    throw statusFailure(endpoint, status, explanation, headerOf(response, 'retry-after'));
  };
}

function decompress(response: Dispatcher.ResponseData, method: string): Readable {
  const isEmpty = method === 'HEAD' || response.statusCode === 204 || headerOf(response, 'content-length') === '0';
  if (isEmpty) return response.body;
  const decompressor = decompressors.get(headerOf(response, 'content-encoding')?.toLowerCase() ?? '');
  // An error reaches the reader through the last stream.
  return decompressor ? pipeline(response.body, decompressor(), () => {}) : response.body;
}

function headerOf({ headers }: Dispatcher.ResponseData, name: string): string | undefined {
  return [headers[name]].flat()[0];
}

function badRedirect({ subject }: Endpoint, how: string): StepError {
  return new StepError('REDIRECT_INVALID', `${subject} redirected the call ${how}.`, {
    hint: 'Ask a developer to register the address that gives the answer.',
  });
}
