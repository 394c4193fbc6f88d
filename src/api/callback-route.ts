import type { FastifyInstance } from 'fastify';
import { AccessError } from '../access/actor.js';
import { UserError } from '../base/errors.js';
import { answerCallback } from '../features/agents/callback.js';
import type { Services } from '../features/context.js';
import { formatError } from './format-error.js';
import type { Gate } from './limits/gate.js';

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
  server.addContentTypeParser('*', { parseAs: 'string' }, (_request, body, done) => done(null, body));

  server.setErrorHandler((error, _request, reply) => {
    if (!(error instanceof UserError || error instanceof AccessError)) throw error;
    const errors = [formatError(services.log, { message: error.message }, error)];
    return reply.code(statuses[error.code] ?? 400).send({ errors });
  });

  server.post<{ Querystring: { token?: unknown }; Body: string | undefined }>('/callbacks', async (request, reply) => {
    const { token } = request.query;
    await answerCallback(services, typeof token === 'string' ? token : '', request.body ?? '');
    return reply.code(204).send();
  });
}
