import { LONGEST_TIMER_MS } from '../../base/clock.js';
import { StepError } from '../../base/errors.js';
import type { ChatRequest } from '../../nodes/ports/models.js';
import type { Send } from '../outbound/send.js';
import { type Model, urlOf } from './model.js';

const NEWLINE = 10;

/**
 * Makes a provider's client send through the outbound guard. Only the body is the client's: its address and headers
 * would take in settings from the process's environment.
 */
export function guardClient(
  send: Send,
  model: Model,
  { signal, idempotencyKey }: ChatRequest,
  target: { path: string; headers?: Record<string, string> },
) {
  const url = urlOf(model, target.path);
  const headers = {
    'content-type': 'application/json',
    accept: 'text/event-stream',
    'idempotency-key': idempotencyKey,
    ...target.headers,
  };
  let failure: StepError | undefined;

  async function fetch(_url: unknown, init?: RequestInit): Promise<Response> {
    try {
      const reply = await send(model.endpoint, { method: 'POST', url, headers, body: init?.body as string, signal });
      return new Response(inWholeLines(reply.body));
    } catch (error) {
      if (error instanceof StepError) failure = error;
      throw error;
    }
  }

  return {
    options: { baseURL: url.origin, fetch, logLevel: 'off' as const, timeout: LONGEST_TIMER_MS },
    /** A client rewrites the errors of its `fetch`, and ours say more. */
    rethrow: (error: unknown): never => {
      throw failure ?? error;
    },
  };
}

/** A client scans an unfinished event again at every chunk, which is quadratic for a long one. */
async function* inWholeLines(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  for await (const chunk of body) {
    held.push(chunk);
    if (chunk.includes(NEWLINE)) yield Buffer.concat(held.splice(0));
  }
  if (held.length > 0) yield Buffer.concat(held);
}
