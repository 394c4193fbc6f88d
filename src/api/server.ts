import { type FastifyError, type FastifyInstance, fastify } from 'fastify';
import { UserError } from '../base/errors.js';
import { newId } from '../base/ids.js';
import type { Services } from '../features/context.js';
import { callbackRoute } from './callback-route.js';
import { asksForPage, consoleFiles, sendConsole } from './console-route.js';
import { fileRoutes } from './file-routes.js';
import { createHttpHandler } from './graphql-http.js';
import { createSocketHandler } from './graphql-socket.js';
import { createGate } from './limits/gate.js';
import { createOperationReader } from './limits/read-operation.js';
import { recheckMutations } from './recheck-mutations.js';
import { sendError } from './refusals.js';
import { createSchema } from './schema.js';
import { triggerRoutes } from './trigger/routes.js';
import { UpgradingOnlyToSocket, acceptSockets } from './upgrades.js';

export async function createServer(services: Services, trustedProxies: string[] = []): Promise<FastifyInstance> {
  const { limits, log } = services;
  const server = fastify({
    bodyLimit: limits.requestBytes,
    requestTimeout: limits.requestArrivalMs,
    http: {
      IncomingMessage: UpgradingOnlyToSocket,
      // Node takes the longer of its two limits as that of the whole request, and looks for late ones only now and then.
      headersTimeout: Math.min(60_000, limits.requestArrivalMs),
      connectionsCheckingInterval: Math.min(30_000, limits.requestArrivalMs),
    },
    genReqId: () => newId('req'),
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    // A workflow's key is part of a route, and may be longer than Fastify expects.
    routerOptions: { maxParamLength: 4096 },
  });
  await acceptSockets(server, limits);

  // A route that learns who is calling puts the log of their context in its place.
  server.addHook('onRequest', async (request, reply) => {
    request.log = log.child({ requestId: request.id });
    void reply.header('x-request-id', request.id);
  });
  server.setErrorHandler((error: FastifyError, _request, reply) => {
    const { statusCode = 500, message } = error;
    if (error instanceof UserError && statusCode === 413) return sendError(reply, statusCode, error);
    const cause =
      statusCode === 413
        ? new UserError(
            'LIMIT_EXCEEDED',
            `The request is larger than the limit of ${limits.requestBytes} bytes (WEFT_LIMIT_REQUEST_BYTES).`,
          )
        : statusCode < 500 && statusCode !== 401 && statusCode !== 429
          ? new UserError('BAD_REQUEST', message)
          : error;
    return sendError(reply, statusCode, cause);
  });
  // Fastify's own would log the URL, and a link's token with it.
  server.setNotFoundHandler((request, reply) => {
    if (asksForPage(request)) return sendConsole(reply);
    const { method, url } = request;
    const message = `There is no route ${method} ${url.replace(/\?.*/s, '')}.`;
    return sendError(reply, 404, new UserError('NOT_FOUND', message));
  });

  const schema = recheckMutations(createSchema());
  const gate = createGate(services);
  const graphql = { services, schema, gate, readOperation: createOperationReader(schema, limits) };
  await server.register(async (scope) => {
    const handler = await createHttpHandler(scope, graphql);
    scope.post('/graphql', handler);
    scope.route({ method: 'GET', url: '/graphql', handler, wsHandler: createSocketHandler(graphql) });
  });
  await server.register(fileRoutes, { services, gate });
  await server.register(callbackRoute, { services, gate });
  await server.register(triggerRoutes, { gate });
  await server.register(consoleFiles);
  return server;
}
