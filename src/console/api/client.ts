import { type Client as Socket, createClient as createSocket } from 'graphql-ws';
import {
  type AnyVariables,
  Client,
  type DocumentInput,
  type TypedDocumentNode,
  createRequest,
  fetchExchange,
  mapExchange,
  stringifyDocument,
} from 'urql';
import { readCredential, setCredential } from './credential.js';

const sockets = new WeakMap<Client, Socket>();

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

  const client = new Client({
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
    ],
  });
  sockets.set(client, socket);
  return client;
}

/** Subscriptions go around urql, which gives the last event again at their end, and would not send a refused one anew. */
export const socketOf = (client: Client) => sockets.get(client)!;

/** Above the hashes that urql has for keys. */
let lastKey = 2 ** 32;

/** `client.query` would share the answer to a like request that is under way, which may be from before a change. */
export function askAnew<Data, Variables extends AnyVariables>(
  client: Client,
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
) {
  return client.executeQuery<Data>(...asWritten(query, variables));
}

/** With `patienceMs`, it fails like a lost connection once that time has passed. */
export function mutate<Data, Variables extends AnyVariables>(
  client: Client,
  mutation: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  patienceMs?: number,
) {
  return client.executeMutation<Data>(...asWritten(mutation, variables, patienceMs));
}

/**
 * A request whose variables urql never sees. It would sort their keys, whose order is part of an IR or an input, and call
 * a user's field that is named `toJSON`. So a variable of the type `JSON` must not go through `client.query` or the like.
 */
function asWritten(document: DocumentInput, variables: AnyVariables, patienceMs?: number) {
  const body = JSON.stringify({ query: stringifyDocument(document), variables });
  function send(url: RequestInfo | URL, init?: RequestInit) {
    const signals = init?.signal ? [init.signal] : [];
    if (patienceMs !== undefined) signals.push(AbortSignal.timeout(patienceMs));
    return fetch(url, { ...init, body, signal: AbortSignal.any(signals) });
  }
  return [{ ...createRequest(document, {}), key: ++lastKey }, { fetch: send }] as const;
}
