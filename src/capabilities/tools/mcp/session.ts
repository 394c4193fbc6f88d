import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import PQueue from 'p-queue';
import { LONGEST_TIMER_MS } from '../../../base/clock.js';
import { StepError, messageOf } from '../../../base/errors.js';
import { isFarTooDeep } from '../../../base/json-depth.js';
import type { CallOptions } from '../../../nodes/ports.js';
import { hideLinks } from '../../files/links.js';
import { type Endpoint, createEndpoint } from '../../outbound/endpoint.js';
import { depthFailure, excerpt } from '../../outbound/failures.js';
import { findSecrets } from '../../secrets/find-secrets.js';
import { createScrubber } from '../../secrets/scrubber.js';
import type { ToolContext } from '../tool.js';
import { httpTransport } from './http-transport.js';
import type { Address, Command } from './server-kind.js';
import { stdioTransport } from './stdio-transport.js';
import type { Wire } from './wire.js';

export type Server =
  | { endpoint: Endpoint; url: URL }
  | { endpoint: Pick<Endpoint, 'subject' | 'scrubber'>; command: Command };

interface SessionOptions extends CallOptions, Pick<ToolContext, 'send' | 'limits'> {
  parseJson(text: string): unknown;
}

const processes = new PQueue({ concurrency: 16 });

export function serverAt(capability: Parameters<typeof createEndpoint>[0], address: Address): Server {
  if ('url' in address)
    return { endpoint: createEndpoint(capability, address.url, address.headers), url: new URL(address.url) };
  const inArgs = address.args.map((arg) => arg.replace(/^--?[\w-]+=?/, '')).filter(({ length }) => length >= 8);
  const scrubber = createScrubber([
    ...findSecrets(new URL('stdio:'), address.env),
    ...inArgs.map((text) => ({ text, ambiguous: true })),
  ]);
  return { endpoint: { subject: `The ${capability.kind} "${capability.name}"`, scrubber }, command: address };
}

/**
 * A session, and over stdio a process, serves one call and ends. A server can keep state in it, so one that lived on
 * could carry one tenant's data to another.
 */
export async function inSession<T>(
  server: Server,
  options: SessionOptions,
  work: (client: Client, options: RequestOptions) => Promise<T>,
): Promise<T> {
  const { send, limits, idempotencyKey } = options;
  const sdk = await import('@modelcontextprotocol/client');
  const ending = new AbortController();
  const signal = AbortSignal.any([options.signal, ending.signal]);
  const wire: Wire = {
    signal,
    idempotencyKey,
    fail: (error) => ending.abort(error),
    parse(text) {
      if (isFarTooDeep(text, limits)) {
        ending.abort(depthFailure(server.endpoint.subject, limits));
        return undefined;
      }
      try {
        return sdk.parseJSONRPCMessage(options.parseJson(hideLinks(text)));
      } catch {
        return undefined;
      }
    },
  };

  async function converse(): Promise<T> {
    signal.throwIfAborted();
    const transport =
      'url' in server
        ? httpTransport(send, server.endpoint, server.url, wire)
        : stdioTransport(server.endpoint.subject, server.command, limits, wire);
    const client = new sdk.Client({ name: 'weft', version: '1' });
    // Timeouts belong to the caller, and the SDK has no way to say none.
    const requestOptions = { signal, timeout: LONGEST_TIMER_MS };
    try {
      await client.connect(transport, requestOptions);
      return await work(client, requestOptions);
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof StepError ? error : protocolFailure(server, error);
    } finally {
      await transport.close();
      ending.abort();
    }
  }

  return 'url' in server ? converse() : processes.add(converse, { signal: options.signal });
}

function protocolFailure({ endpoint }: Server, error: unknown): StepError {
  return new StepError('MCP_ERROR', `${endpoint.subject} failed: ${excerpt(endpoint, messageOf(error))}`, {
    hint: 'Ask a developer to check the address of its MCP server, and to refresh its tools.',
  });
}
