import { setMaxListeners } from 'node:events';
import type { WebSocket, WebsocketHandler } from '@fastify/websocket';
import { type GraphQLError, OperationTypeNode, getOperationAST, locatedError } from 'graphql';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import { newId } from '../base/ids.js';
import type { Logger } from '../base/log.js';
import type { Services } from '../features/context.js';
import { withPatience } from '../features/patience.js';
import { formatError } from './format-error.js';
import type { GraphqlParts } from './graphql-http.js';
import { countedSubscribe } from './limits/counted-subscribe.js';
import { createSocketCount, meterMessages } from './limits/sockets.js';

const MESSAGE_TOO_BIG = 1009;

export function createSocketHandler({ services, schema, gate, readOperation }: GraphqlParts): WebsocketHandler {
  const logs = new WeakMap<object, Logger>();
  const authorizations = new WeakMap<WebSocket, unknown>();
  const countSocket = createSocketCount(services.limits);
  const format = (errors: readonly GraphQLError[], request: object) =>
    errors.map((error) => formatError(logs.get(request) ?? services.log, error.toJSON(), error));

  const handler = makeHandler<Record<string, unknown>, { closed: AbortController; address: string }>({
    // Keeps the text of internal errors out of a socket's close reason.
    isProd: true,
    onConnect({ connectionParams, extra }) {
      authorizations.set(extra.socket, connectionParams?.authorization);
      extra.address = extra.request.ip;
      extra.closed = new AbortController();
      setMaxListeners(0, extra.closed.signal);
    },
    onClose: ({ extra }) => extra.closed?.abort(),

    // The credential is looked up for each operation, since a socket can outlive its key. An error that escaped from
    // here would close the socket under its other operations.
    async onSubscribe({ connectionParams, extra }, _id, request) {
      const log = services.log.child({ requestId: newId('req') });
      logs.set(request, log);
      try {
        const call = { authorization: connectionParams?.authorization, address: extra.address, log };
        const ctx = await gate.admitCall(call, extra.closed?.signal);
        logs.set(request, ctx.log);
        const { document, errors } = readOperation(request, ctx.actor);
        if (errors) return errors;
        const { operationName, variables } = request;
        const isSubscription = getOperationAST(document, operationName)?.operation === OperationTypeNode.SUBSCRIPTION;
        const contextValue = isSubscription ? withPatience(ctx) : ctx;
        return { schema, document, operationName, variableValues: variables, contextValue };
      } catch (error) {
        return [locatedError(error, undefined)];
      }
    },
    subscribe: (args) => countedSubscribe(gate, args),
    onNext: (_socket, _id, request, _args, { data, errors }) => ({ data, errors: errors && format(errors, request) }),
    onError: (_socket, _id, request, errors) => format(errors, request),
  });

  return function (socket, request) {
    if (countSocket(socket, request.ip)) {
      void handler.call(this, socket, request);
      meterMessages(socket, services, () => authorizations.get(socket));
    }
    explainRefusals(socket, services);
  };
}

/** ws closes a socket that breaks the protocol and gives no reason, and graphql-ws would print it as a fault of ours. */
function explainRefusals(socket: WebSocket, { limits, log }: Services): void {
  const tooLarge = `The message is larger than the limit of ${limits.requestBytes} bytes (WEFT_LIMIT_REQUEST_BYTES).`;
  const close = socket.close.bind(socket);
  socket.close = (code, reason) => close(code, code === MESSAGE_TOO_BIG ? tooLarge : reason);
  socket.removeAllListeners('error').on('error', (error) => log.debug({ err: error }, 'A socket was closed'));
}
