import type { FastifyInstance } from 'fastify';
import { answerCallback } from '../features/agents/callback.js';
import type { Services } from '../features/context.js';
import type { Gate } from './limits/gate.js';
import { readBodyText } from './read-body.js';
import { onRefusal, sendError } from './refusals.js';

const statuses: Record<string, number> = {
  FORBIDDEN: 403,
  CALLBACK_CLOSED: 410,
  LIMIT_EXCEEDED: 413,
  AGENT_OUTPUT_INVALID: 422,
};

export async function callbackRoute(
  server: FastifyInstance,
  { services, gate }: { services: Services; gate: Gate },
): Promise<void> {
  server.addHook('onRequest', (request) => gate.admit(request));
  // Nothing is parsed for a caller without a valid token.
  server.removeAllContentTypeParsers();
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  onRefusal(server, (refusal, reply) => sendError(reply, statuses[refusal.code] ?? 400, refusal));

  server.post<{ Querystring: { token?: unknown }; Body: Buffer | undefined }>('/callbacks', async (request, reply) => {
    const { token } = request.query;
    await answerCallback(services, typeof token === 'string' ? token : '', readBodyText(request.body));
    return reply.code(204).send();
  });
}
