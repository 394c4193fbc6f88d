import type { ServerResponse } from 'node:http';
import { type Call, startLoopback } from './loopback.js';

/**
 * JSON to answer with, a `reply(…)`, or a function that gives either, at once or later. A function that has begun or
 * destroyed the response itself is left to it.
 */
type Route = ((call: Call, response: ServerResponse) => unknown) | object | string | number | boolean | null;

class Reply {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers: Record<string, string>,
  ) {}
}

/** Text and bytes are sent as they are, and anything else as JSON. */
export function reply(status: number, body: unknown = '', headers: Record<string, string> = {}) {
  return new Reply(status, body, headers);
}

/** A route that never answers. */
export const hang = () => new Promise<never>(() => {});

/** Stands in for the services behind tools. A route is named like `GET /orders/:id`, or `/orders/:id` for any method. */
export async function startToolServer(initial: Record<string, Route> = {}) {
  const routes = Object.entries(initial);

  const server = await startLoopback(async (call, response) => {
    const found = routes.findLast(([pattern]) => matches(pattern, call));
    const route = found ? found[1] : reply(404, 'No such route');
    const answer = typeof route === 'function' ? await route(call, response) : route;
    if (response.headersSent || response.destroyed) return;

    const json = { 'content-type': 'application/json' };
    const { status, body, headers } = answer instanceof Reply ? answer : reply(200, JSON.stringify(answer), json);
    if (typeof body === 'string' || body instanceof Uint8Array) response.writeHead(status, headers).end(body);
    else response.writeHead(status, { ...json, ...headers }).end(JSON.stringify(body));
  });

  return {
    ...server,
    /** Adds or replaces a route. */
    route: (pattern: string, route: Route) => void routes.push([pattern, route]),
    callsTo: (pattern: string) => server.calls.filter((call) => matches(pattern, call)),
    /** Resolves with the nth call of a route, counted from 1. */
    untilCall: (pattern: string, nth = 1) => server.untilCall(nth, (call) => matches(pattern, call)),
    /** The input of `toolRegister` for a route such as `GET /orders/{orderId}`. */
    tool(name: string, route: string, { headers, ...rest }: Record<string, unknown> = {}) {
      const [method, path] = route.split(' ');
      return { name, ...rest, http: { method, url: server.url + path, headers } };
    },
  };
}

function matches(pattern: string, call: Call) {
  const [path = '', method = call.method] = pattern.split(' ').toReversed();
  const wanted = path.split('/');
  const given = call.path.split('/');
  return (
    method === call.method &&
    wanted.length === given.length &&
    wanted.every((segment, index) => /^[:{]/.test(segment) || segment === given[index])
  );
}
