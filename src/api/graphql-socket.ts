import { setMaxListeners } from 'node:events';
import type { WebsocketHandler } from '@fastify/websocket';
import {
  type GraphQLError,
  type GraphQLSchema,
  OperationTypeNode,
  getOperationAST,
  locatedError,
  parse,
  validate,
} from 'graphql';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import { authenticate } from '../access/credentials.js';
import type { Logger } from '../base/log.js';
import { type Services, createContext } from '../features/context.js';
import { withPatience } from '../features/patience.js';
import { formatError } from './format-error.js';

export function createSocketHandler(services: Services, schema: GraphQLSchema): WebsocketHandler {
  const format = (errors: readonly GraphQLError[], log = services.log) =>
    errors.map((error) => formatError(log, error.toJSON(), error));

  return makeHandler<Record<string, unknown>, { closed: AbortController; log: Logger }>({
    // Keeps the text of internal errors out of a socket's close reason.
    isProd: true,
    onConnect({ extra }) {
      extra.closed = new AbortController();
      setMaxListeners(0, extra.closed.signal);
    },
    onClose: ({ extra }) => extra.closed?.abort(),

    // The credential is looked up for each operation, since a socket can outlive its key. An error that escaped from
    // here would close the socket under its other operations.
    async onSubscribe({ connectionParams, extra }, _id, { query, variables, operationName }) {
      try {
        const document = parse(query);
        const errors = validate(schema, document);
        if (errors.length > 0) return errors;
        const actor = await authenticate(services, connectionParams?.authorization);
        const ctx = createContext(services, actor, extra.closed?.signal);
        extra.log = ctx.log;
        const isSubscription = getOperationAST(document, operationName)?.operation === OperationTypeNode.SUBSCRIPTION;
        const contextValue = isSubscription ? withPatience(ctx) : ctx;
        return { schema, document, operationName, variableValues: variables, contextValue };
      } catch (error) {
        return [locatedError(error, undefined)];
      }
    },
    onNext: ({ extra }, _id, _request, _args, { data, errors }) => ({
      data,
      errors: errors && format(errors, extra.log),
    }),
    onError: ({ extra }, _id, _request, errors) => format(errors, extra.log),
  });
}
