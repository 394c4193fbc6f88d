import { type ApolloServerPlugin, HeaderMap } from '@apollo/server';
import { type DocumentNode, GraphQLError, Kind, OperationTypeNode } from 'graphql';
import type { RequestContext } from '../../features/context.js';
import type { ReadOperation } from './read-operation.js';

const NOTHING: DocumentNode = { kind: Kind.DOCUMENT, definitions: [] };

const needsSocket = new GraphQLError('A subscription needs a graphql-ws socket.', {
  extensions: { code: 'BAD_REQUEST' },
});

/** Hands Apollo a document, so that it neither parses nor validates. It must have no `documentStore`. */
export function readOperations(readOperation: ReadOperation): ApolloServerPlugin<RequestContext> {
  return {
    async requestDidStart() {
      let refusals: GraphQLError[] | undefined;
      return {
        async didResolveSource(context) {
          const { request, source: query, contextValue } = context;
          const { document = NOTHING, errors } = readOperation({ ...request, query }, contextValue.actor);
          refusals = errors;
          Object.assign(context, { document });
        },
        async responseForOperation({ operation }) {
          if (operation?.operation === OperationTypeNode.SUBSCRIPTION) refusals = [needsSocket];
          if (!refusals) return null;
          const singleResult = { errors: refusals.map((error) => error.toJSON()) };
          return { http: { status: 400, headers: new HeaderMap() }, body: { kind: 'single', singleResult } };
        },
        // GraphQL over HTTP: a client of plain JSON cannot tell our 400 from a proxy's, so a well-formed request gets 200.
        async willSendResponse({ request, response, source }) {
          const trustsStatus = request.http?.headers.get('accept')?.includes('application/graphql-response+json');
          if (response.http.status === 400 && source !== undefined && !trustsStatus) response.http.status = 200;
        },
      };
    },
  };
}
