import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { fastifyApolloHandler } from '@as-integrations/fastify';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { GraphQLSchema } from 'graphql';
import type { Logger } from '../base/log.js';
import { required } from '../base/required.js';
import type { RequestContext, Services } from '../features/context.js';
import { formatError } from './format-error.js';
import { readOperations } from './limits/apollo-plugin.js';
import type { Gate } from './limits/gate.js';
import type { ReadOperation } from './limits/read-operation.js';

const PROMPT_BODY_MS = 1000;

/** What GraphQL is served with, over either transport. */
export interface GraphqlParts {
  services: Services;
  schema: GraphQLSchema;
  gate: Gate;
  readOperation: ReadOperation;
}

export async function createHttpRoute(
  server: FastifyInstance,
  { services, schema, gate, readOperation }: GraphqlParts,
) {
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
    documentStore: null,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    formatError: (formatted, error) => formatError(logs.get(error as object) ?? services.log, formatted, error),
    plugins: [
      rememberLogs,
      readOperations(readOperation),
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

  const contexts = new WeakMap<object, { ctx: RequestContext; at: number }>();
  const now = () => services.clock.now().getTime();
  return {
    // Before the body is read, so that a flood is not parsed.
    async onRequest(this: void, request: FastifyRequest, reply: FastifyReply) {
      // Each operation on a socket is admitted by itself.
      if (request.ws) {
        await gate.admit(request);
        return;
      }
      const controller = new AbortController();
      inFlight.set(controller, reply.raw);
      reply.raw.once('close', () => {
        inFlight.delete(controller);
        controller.abort();
      });
      void reply.header('cache-control', 'no-store');
      contexts.set(request, { ctx: await gate.admit(request, controller.signal), at: now() });
    },
    handler: fastifyApolloHandler(apollo, {
      async context(request) {
        const { ctx, at } = required(contexts.get(request));
        // Or a request whose body is held back would outlive the revocation of its credential.
        return now() - at < PROMPT_BODY_MS ? ctx : gate.admit(request, ctx.signal);
      },
    }),
  };
}
