import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Actor } from '../access/actor.js';
import { required } from '../base/required.js';
import type { RequestContext } from '../features/context.js';
import type { Gate } from './limits/gate.js';

/**
 * Admits each request of a plugin's routes before its body is read, so that a flood is not parsed, and gives the
 * function that finds its context. A context's signal aborts when its caller leaves or the server stops.
 */
export function admitCallers(
  server: FastifyInstance,
  gate: Gate,
  check?: (actor: Actor) => void,
): (request: object) => RequestContext {
  const contexts = new WeakMap<object, RequestContext>();
  const inFlight = new Map<AbortController, { shouldKeepAlive: boolean }>();
  const contextOf = (request: object) => required(contexts.get(request));

  async function admit(request: FastifyRequest, signal?: AbortSignal) {
    const ctx = await gate.admit(request, signal);
    check?.(ctx.actor);
    contexts.set(request, ctx);
  }

  server.addHook('onRequest', async (request, reply) => {
    // A socket has no response to close, and each of its operations is admitted by itself.
    if (request.ws) return admit(request);
    const controller = new AbortController();
    inFlight.set(controller, reply.raw);
    reply.raw.once('close', () => {
      inFlight.delete(controller);
      controller.abort();
    });
    void reply.header('cache-control', 'no-store');
    await admit(request, controller.signal);
  });

  // Or a request whose body is held back would outlive the revocation of its credential.
  server.addHook('preHandler', async (request) => {
    const ctx = contextOf(request);
    if (gate.isStale(ctx)) await admit(request, ctx.signal);
  });

  // Closing waits for the requests in flight, so those that only wait are told to answer now.
  server.addHook('preClose', async () => {
    for (const [controller, response] of inFlight) {
      response.shouldKeepAlive = false;
      controller.abort();
    }
  });
  return contextOf;
}
