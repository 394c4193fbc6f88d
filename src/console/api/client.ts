import { createClient as createSocket } from 'graphql-ws';
import { Client, fetchExchange, mapExchange, subscriptionExchange } from 'urql';
import { readCredential, setCredential } from './credential.js';

/** It has no cache: a page reads when it opens, and again when it has changed something. */
export function createClient(credential: string | null): Client {
  const authorization = credential === null ? undefined : `Bearer ${credential}`;
  const socket = createSocket({
    url: new URL('/graphql', location.href).href.replace(/^http/, 'ws'),
    connectionParams: { authorization },
    lazyCloseTimeout: 10_000,
    // It would send a subscription again as it first was. `useFollow` goes on from where that one had got to.
    retryAttempts: 0,
  });

  return new Client({
    url: '/graphql',
    preferGetMethod: false,
    fetchOptions: { headers: authorization ? { authorization } : {} },
    exchanges: [
      mapExchange({
        onError({ graphQLErrors }) {
          const isRefused = graphQLErrors.some(({ extensions }) => extensions.code === 'UNAUTHENTICATED');
          if (isRefused && readCredential() === credential) setCredential(null);
        },
      }),
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: ({ query = '', variables }) => ({
          subscribe: (sink) => ({ unsubscribe: socket.subscribe({ query, variables }, sink) }),
        }),
      }),
    ],
  });
}
