/** Which connections become sockets, and how those end when the server stops. */
import { IncomingMessage } from 'node:http';
import websocket from '@fastify/websocket';
import type { FastifyInstance } from 'fastify';
import type { Limits } from '../base/limits.js';

/** ws would wait 30 seconds for a client that has gone silent, which is longer than a container has to stop. */
const FAREWELL_MS = 2000;

/**
 * Once anything listens for upgrades, Node hands it every request that offers one, and Java's HttpClient offers HTTP/2
 * with each. Node 20 has no `shouldUpgradeCallback`, so this hides the other offers from it.
 */
export class UpgradingOnlyToSocket extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return this.offersUpgrade && (this.method === 'CONNECT' || this.headers.upgrade?.toLowerCase() === 'websocket');
  }

  set upgrade(offers: boolean) {
    this.offersUpgrade = offers;
  }
}

export async function acceptSockets(server: FastifyInstance, { requestBytes }: Limits): Promise<void> {
  await server.register(websocket, { options: { maxPayload: requestBytes } });
  server.addHook('preClose', async () => {
    for (const socket of server.websocketServer.clients) setTimeout(() => socket.terminate(), FAREWELL_MS).unref();
  });
}
