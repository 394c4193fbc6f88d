import { EventEmitter, once } from 'node:events';
import { type IncomingHttpHeaders, type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Call {
  method: string;
  /** The path and the query, exactly as sent. */
  url: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  text: string;
  /** The body as JSON, if there is one. */
  body: ReturnType<typeof JSON.parse>;
  /** Resolves if the connection closes before the answer is complete. */
  aborted: Promise<void>;
}

/** Holds an answer back: await `opened` in a script, and call `open` from the test. */
export function createGate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}

/** An HTTP server on a loopback port, by default a free one, that records its calls. */
export async function startLoopback(answer: (call: Call, response: ServerResponse) => Promise<void>, port = 0) {
  const calls: Call[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);

  const server = createServer((request, response) => {
    const aborted = new Promise<void>((resolve) => response.on('close', () => response.writableFinished || resolve()));
    text(request)
      .then((body) => {
        const url = request.url!;
        const call = {
          method: request.method!,
          url,
          path: url.split('?')[0],
          query: Object.fromEntries(new URL(url, 'http://loopback').searchParams),
          headers: request.headers,
          text: body,
          body: body === '' || /urlencoded/.test(request.headers['content-type'] ?? '') ? undefined : JSON.parse(body),
          aborted,
        };
        calls.push(call);
        arrivals.emit('call');
        return answer(call, response);
      })
      .catch((error) => (response.headersSent ? response.destroy() : response.writeHead(500).end(String(error))));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    /** Resolves with the nth matching call, counted from 1, whether it has come already or is yet to. */
    async untilCall(nth: number, matches: (call: Call) => boolean = () => true) {
      while (calls.filter(matches).length < nth) await once(arrivals, 'call');
      return calls.filter(matches)[nth - 1];
    },
    async close(this: void) {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
