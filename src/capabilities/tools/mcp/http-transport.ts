import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { createParser } from 'eventsource-parser';
import { StepError } from '../../../base/errors.js';
import type { Endpoint } from '../../outbound/endpoint.js';
import type { Send } from '../../outbound/send.js';
import { FAREWELL_MS, type Wire } from './wire.js';

/** A server may ask questions of its own, and each answer is one more request. */
const MOST_POSTS = 200;

/**
 * Streamable HTTP over the outbound guard. The SDK's own transport leaves a request waiting when its stream is cut,
 * rounds long numbers and opens a stream for news that a session of one call has no use for.
 */
export function httpTransport(send: Send, endpoint: Endpoint, url: URL, wire: Wire): Transport {
  const session: Record<string, string> = {};
  let cancelling: Promise<unknown> | undefined;
  let posts = 0;

  async function post(message: JSONRPCMessage, signal: AbortSignal): Promise<void> {
    const method = 'method' in message ? message.method : undefined;
    const headers = {
      ...session,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(method === 'tools/call' && { 'idempotency-key': wire.idempotencyKey }),
    };
    const reply = await send(endpoint, { method: 'POST', url, headers, body: JSON.stringify(message), signal });
    const sessionId = reply.header('mcp-session-id');
    if (method === 'initialize' && sessionId) session['mcp-session-id'] = sessionId;
    if (method === undefined || !('id' in message)) {
      await text(reply.body);
      return;
    }

    const streamed = /^text\/event-stream/i.test(reply.contentType);
    for await (const data of streamed ? eventsOf(reply.body) : [await text(reply.body)]) {
      const received = wire.parse(data);
      if (!received) throw new Error('it sent something that is not a JSON-RPC message');
      transport.onmessage?.(received);
      if (!('method' in received) && received.id === message.id) return;
    }
    throw new StepError('CONNECTION_FAILED', `${endpoint.subject} failed: its reply ended before the answer.`, {
      hint: "Look in its server's log.",
      retryable: true,
    });
  }

  async function endSession(): Promise<void> {
    await cancelling?.catch(() => {});
    if (!session['mcp-session-id']) return;
    const signal = AbortSignal.timeout(FAREWELL_MS);
    await text((await send(endpoint, { method: 'DELETE', url, headers: session, signal })).body);
  }

  const transport: Transport = {
    start: async () => {},
    setProtocolVersion: (version) => void (session['mcp-protocol-version'] = version),
    async send(message) {
      if (++posts > MOST_POSTS) throw new Error(`it needed more than ${MOST_POSTS} requests`);
      if (!('method' in message) || message.method !== 'notifications/cancelled') return post(message, wire.signal);
      // A closed connection does not cancel the work: only this does, and it has to outlive the call.
      await (cancelling = post(message, AbortSignal.timeout(FAREWELL_MS)));
    },
    async close() {
      // A server need not let its sessions be ended, and the result does not wait for it.
      endSession().catch(() => {});
      transport.onclose?.();
    },
  };
  return transport;
}

async function* eventsOf(body: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const events: string[] = [];
  const parser = createParser({
    onEvent({ event = 'message', data }) {
      if (event === 'message' && data !== '') events.push(data);
    },
  });
  for await (const piece of Readable.from(body, { objectMode: false }).setEncoding('utf8')) {
    parser.feed(piece as string);
    yield* events.splice(0);
  }
}
