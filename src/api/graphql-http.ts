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
import { anonymous } from '../access/actor.js';
import type { UserError } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import type { RequestContext, Services } from '../features/context.js';
import { admitCallers } from './admit-callers.js';
import { formatError } from './format-error.js';
import { capAnonymousBody } from './limits/anonymous-body.js';
import { readOperations } from './limits/apollo-plugin.js';
import type { Gate } from './limits/gate.js';
import type { ReadOperation } from './limits/read-operation.js';
import { readJsonBody } from './read-body.js';

/** What GraphQL is served with, over either transport. */
export interface GraphqlParts {
  services: Services;
  schema: GraphQLSchema;
  gate: Gate;
  readOperation: ReadOperation;
}

export async function createHttpHandler(
  server: FastifyInstance,
  { services, schema, gate, readOperation }: GraphqlParts,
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

  server.addHook('onClose', () => apollo.stop());

  const contextOf = admitCallers(server, gate);
  server.addHook('preParsing', async (request, _reply, body) =>
    request.method === 'POST' && contextOf(request).actor === anonymous
      ? capAnonymousBody(body, services.limits)
      : body,
  );
  server.addContentTypeParser<Buffer>('application/json', { parseAs: 'buffer' }, (_request, body, done) => {
    try {
      done(null, readJsonBody(body, services.limits));
    } catch (error) {
      const refusal = error as UserError;
      done(Object.assign(refusal, { statusCode: refusal.code === 'LIMIT_EXCEEDED' ? 413 : 400 }));
    }
  });
  return fastifyApolloHandler(apollo, { context: async (request) => contextOf(request) });
}
