import { createClient as createSocket } from 'graphql-ws';
import {
  Client,
  type Operation,
  fetchExchange,
  makeOperation,
  mapExchange,
  stringifyDocument,
  subscriptionExchange,
} from 'urql';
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
        onOperation: sentAsWritten,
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

/**
 * urql sorts the keys of variables, but their order is part of an IR or an input. An operation with `patienceMs` in its
 * context fails like a lost connection once that time has passed.
 */
function sentAsWritten(operation: Operation): Operation {
  const { kind, query, variables, context } = operation;
  function send(url: RequestInfo | URL, init?: RequestInit) {
    const signals = init?.signal ? [init.signal] : [];
    if (typeof context.patienceMs === 'number') signals.push(AbortSignal.timeout(context.patienceMs));
    const body = JSON.stringify({ query: stringifyDocument(query), variables });
    return fetch(url, { ...init, body, signal: AbortSignal.any(signals) });
  }
  return makeOperation(kind, operation, { ...context, fetch: send });
}
