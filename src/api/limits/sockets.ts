import type { WebSocket } from '@fastify/websocket';
import { CloseCode } from 'graphql-ws';
import { anonymous } from '../../access/actor.js';
import { authenticate } from '../../access/credentials.js';
import { describeDepth, isFarTooDeep } from '../../base/json-depth.js';
import type { Limits } from '../../base/limits.js';
import type { Services } from '../../features/context.js';
import { pastAnonymousBytes } from './anonymous-body.js';
import { networkOf } from './network.js';

const TRY_AGAIN_LATER = 1013;
/** So that empty messages count too. */
const FRAME_BYTES = 6;

/** Gives the function that counts a socket against its address until it closes, or else closes it and says false. */
export function createSocketCount({ sockets }: Limits): (socket: WebSocket, address: string) => boolean {
  const open = new Map<string, Set<WebSocket>>();
  return (socket, address) => {
    const network = networkOf(address);
    const own = open.get(network) ?? new Set();
    if (own.size >= sockets) {
      socket.close(TRY_AGAIN_LATER, `This address is at the limit of ${sockets} open sockets (WEFT_LIMIT_SOCKETS).`);
      return false;
    }
    open.set(network, own.add(socket));
    socket.once('close', () => {
      own.delete(socket);
      if (own.size === 0) open.delete(network);
    });
    return true;
  };
}

/**
 * graphql-ws parses a message, and echoes a ping, before it asks who sent it. So this stands before the socket's
 * listeners, and looks for a valid credential each time that as much has come as a caller without one may send.
 */
export function meterMessages(socket: WebSocket, services: Services, authorizationOf: () => unknown): void {
  const listeners = socket.listeners('message') as ((data: Buffer) => void)[];
  let unchecked = 0;
  let isRefused = false;
  let earlier = Promise.resolve();

  async function admit(bytes: number): Promise<boolean> {
    if (isRefused) return false;
    if ((unchecked += FRAME_BYTES + bytes) <= services.limits.anonymousBytes) return true;
    unchecked = 0;
    // A socket outlasts the database's absence. Each operation is authenticated by itself in any case.
    isRefused = (await authenticate(services, authorizationOf()).catch(() => undefined)) === anonymous;
    if (isRefused) socket.close(CloseCode.Unauthorized, pastAnonymousBytes(services.limits));
    return !isRefused;
  }

  function receive(data: Buffer, deliver?: () => void) {
    earlier = earlier.then(async () => {
      if ((await admit(data.length)) && socket.readyState === socket.OPEN) deliver?.();
    });
  }

  function pass(data: Buffer) {
    if (!isFarTooDeep(data.toString(), services.limits)) listeners.forEach((listener) => listener(data));
    else socket.close(CloseCode.BadRequest, `The message ${describeDepth(services.limits)}.`);
  }

  socket.removeAllListeners('message');
  socket.on('message', (data: Buffer) => receive(data, () => pass(data)));
  socket.on('ping', (data) => receive(data));
}
