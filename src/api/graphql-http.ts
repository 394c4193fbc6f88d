import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { fastifyApolloHandler } from '@as-integrations/fastify';
import type { FastifyInstance, RouteHandlerMethod } from 'fastify';
import type { GraphQLSchema } from 'graphql';
import { authenticate } from '../access/credentials.js';
import type { Logger } from '../base/log.js';
import { type RequestContext, type Services, createContext } from '../features/context.js';
import { formatError } from './format-error.js';

export async function createHttpHandler(
  server: FastifyInstance,
  services: Services,
  schema: GraphQLSchema,
): Promise<RouteHandlerMethod> {
  // Apollo formats an error without its request's context, whose log says who was calling.
  const logs = new WeakMap<object, Logger>();
  const rememberLogs: ApolloServerPlugin<RequestContext> = {
    requestDidStart: async () => ({
      didEncounterErrors: async ({ errors, contextValue }) =>
        errors.forEach((error) => logs.set(error, contextValue.log)),
    }),
  };

  // Whatever Apollo would decide by NODE_ENV or APOLLO_KEY is stated, so that it behaves alike everywhere.
  const apollo = new ApolloServer<RequestContext>({
    schema,
    logger: services.log,
    introspection: true,
    persistedQueries: false,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    formatError: (formatted, error) => formatError(logs.get(error as object) ?? services.log, formatted, error),
    plugins: [
      rememberLogs,
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();

  // Closing waits for the requests in flight, so those that only wait are told to answer now.
  const inFlight = new Map<AbortController, { shouldKeepAlive: boolean }>();
  server.addHook('preClose', async () => {
    for (const [controller, response] of inFlight) {
      response.shouldKeepAlive = false;
      controller.abort();
    }
  });
  server.addHook('onClose', () => apollo.stop());

  return fastifyApolloHandler(apollo, {
    async context(request, reply) {
      const controller = new AbortController();
      inFlight.set(controller, reply.raw);
      reply.raw.once('close', () => {
        inFlight.delete(controller);
        controller.abort();
      });
      void reply.header('cache-control', 'no-store');
      return createContext(services, await authenticate(services, request.headers.authorization), controller.signal);
    },
  });
}
