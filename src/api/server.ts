import websocket from '@fastify/websocket';
import { type FastifyError, type FastifyInstance, fastify } from 'fastify';
import { UserError } from '../base/errors.js';
import type { Services } from '../features/context.js';
import { callbackRoute } from './callback-route.js';
import { fileRoutes } from './file-routes.js';
import { formatError } from './format-error.js';
import { createHttpHandler } from './graphql-http.js';
import { createSocketHandler } from './graphql-socket.js';
import { createSchema } from './schema.js';

export async function createServer(services: Services): Promise<FastifyInstance> {
  const { limits, log } = services;
  // Users' data may hold these keys. Weft never copies keys by assignment, so they are as harmless as any other.
  const server = fastify({
    bodyLimit: limits.requestBytes,
    onProtoPoisoning: 'ignore',
    onConstructorPoisoning: 'ignore',
  });
  await server.register(websocket, { options: { maxPayload: limits.requestBytes } });

  // A route that learns who is calling puts the log of their context in its place.
  server.addHook('onRequest', async (request) => void (request.log = log));
  server.setErrorHandler((error: FastifyError, request, reply) => {
    const { statusCode = 500, message } = error;
    const cause =
      statusCode === 413
        ? new UserError('LIMIT_EXCEEDED', `The request is larger than the limit of ${limits.requestBytes} bytes.`)
        : statusCode < 500
          ? new UserError('BAD_REQUEST', message)
          : error;
    return reply.code(statusCode).send({ errors: [formatError(request.log, { message }, cause)] });
  });
  // Fastify's own would log the URL, and a link's token with it.
  server.setNotFoundHandler(({ method, url }, reply) => {
    const message = `There is no route ${method} ${url.replace(/\?.*/s, '')}.`;
    return reply.code(404).send({ errors: [formatError(log, { message }, new UserError('NOT_FOUND', message))] });
  });

  const schema = createSchema();
  const handler = await createHttpHandler(server, services, schema);
  server.post('/graphql', handler);
  server.route({ method: 'GET', url: '/graphql', handler, wsHandler: createSocketHandler(services, schema) });
  await server.register(fileRoutes, { services });
  await server.register(callbackRoute, { services });
  return server;
}
