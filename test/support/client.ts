import { createClient as createSocketClient } from 'graphql-ws';
import { WebSocket } from 'ws';

/** A GraphQL error or a user error that the test did not expect. `rejects.toMatchObject({ code })` expects one. */
class Refusal extends Error {
  code;
  path;

  constructor({ message, code, path, extensions }) {
    super(`${code ?? extensions?.code}: ${message}`);
    this.code = code ?? extensions?.code;
    this.path = path;
  }
}

/** Speaks GraphQL with one credential. `target.url` is read for each request, so it may move with a restart. */
export function createClient(target: { url: string }, key?: string) {
  const authorization = key && `Bearer ${key}`;
  const sockets = new Set<ReturnType<typeof createSocketClient>>();

  /** Sends a body exactly as given. */
  function post(body: string, signal?: AbortSignal) {
    const headers = { 'content-type': 'application/json', ...(authorization && { authorization }) };
    return fetch(`${target.url}/graphql`, { method: 'POST', headers, body, signal });
  }

  /** The whole response, `{ data, errors }`. */
  async function request(query: string, variables = {}) {
    const response = await post(JSON.stringify({ query, variables }));
    return response.json();
  }

  /** The response's `data`. Throws on a GraphQL error. */
  async function query(text: string, variables = {}) {
    return dataOf(await request(text, variables));
  }

  /** A mutation's payload, with its `userErrors`. */
  async function attempt(name: string, input: object, selection = '') {
    const data = await query(mutationText(name, selection), { input });
    return data[name];
  }

  /** A mutation's payload. Throws on a user error too. */
  async function mutate(name: string, input: object, selection = '') {
    const { userErrors, ...payload } = await attempt(name, input, selection);
    if (userErrors.length > 0) throw new Refusal(userErrors[0]);
    return payload;
  }

  /** Subscribes at once, on a socket of its own that never reconnects. Yields the one field of each result. */
  function subscribe(text: string, variables = {}) {
    const socket = createSocketClient({
      url: `${target.url.replace(/^http/, 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization },
      retryAttempts: 0,
    });
    sockets.add(socket);
    const results = socket.iterate({ query: text, variables });

    const subscription = {
      async next() {
        const { done, value } = await results.next().catch((error) => {
          throw Array.isArray(error) ? new Refusal(error[0]) : error;
        });
        return { done, value: done ? undefined : Object.values(dataOf(value))[0] };
      },
      /** Whole results, `{ data, errors }`. */
      results,
      return: () => results.return(),
      [Symbol.asyncIterator]: () => subscription,
      /** The next `count` values, or all that are left. */
      async take(count = Infinity) {
        const values = [];
        while (values.length < count) {
          const { done, value } = await subscription.next();
          if (done) break;
          values.push(value);
        }
        return values;
      },
      /** Drops the socket without a goodbye. */
      disconnect: () => socket.terminate(),
    };
    return subscription;
  }

  /** Uploads a file, and gives its value. Throws on a refusal. */
  async function upload(name: string, content: string | Uint8Array, mediaType?: string) {
    const body = new FormData();
    body.set('file', new Blob([content], { type: mediaType }), name);
    const answer = await (await send('/files', { method: 'POST', body })).json();
    return dataOf({ data: answer, errors: answer.errors });
  }

  /** A request to any route, with this credential. */
  function send(path: string, { headers = {}, ...init } = {}) {
    return fetch(`${target.url}${path}`, { ...init, headers: { ...headers, ...(authorization && { authorization }) } });
  }

  async function close() {
    await Promise.allSettled([...sockets].map(async (socket) => socket.dispose()));
  }

  return { key, post, request, query, attempt, mutate, subscribe, upload, send, close };
}

export function mutationText(name: string, selection = '') {
  const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
  return `mutation ($input: ${type}!) { ${name}(input: $input) { ${selection} userErrors { code message path } } }`;
}

function dataOf({ data, errors }) {
  if (errors) throw new Refusal(errors[0]);
  return data;
}
