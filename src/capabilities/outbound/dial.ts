import { once } from 'node:events';
import { type Socket, connect } from 'node:net';
import type { Endpoint } from './endpoint.js';
import { connectionFailure, egressFailure } from './failures.js';
import type { Guard } from './guard.js';
import { EgressDenied, resolveHost } from './resolve-host.js';

/**
 * One tenant's way out for a protocol other than HTTP: a TCP connection to the host and port of the endpoint's origin,
 * at an address that the guard admits. An abort destroys it. Otherwise the caller does.
 */
export type Dial = (endpoint: Endpoint, signal: AbortSignal) => Promise<Socket>;

export function createDial(guard: Guard, tenantId: string): Dial {
  return async (endpoint, signal) => {
    const url = new URL(endpoint.origin);
    const host = hostOf(endpoint);
    try {
      const addresses = await resolveHost(host, endpoint.trusted ? () => true : guard.ruleFor(tenantId, url));
      signal.throwIfAborted();
      const socket = connect({
        host,
        port: Number(url.port),
        lookup: (_host, _options, found) => found(null, addresses),
        autoSelectFamily: true,
        autoSelectFamilyAttemptTimeout: 2000,
        noDelay: true,
        signal,
      });
      // An error may come before the protocol's client listens, or after it has stopped.
      socket.on('error', () => {});
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof EgressDenied ? egressFailure(endpoint, false) : connectionFailure(endpoint, error);
    }
  };
}

/** The name that a certificate has to be for. An IPv6 address comes without its brackets. */
export function hostOf({ origin }: Endpoint): string {
  return new URL(origin).hostname.replace(/^\[|\]$/g, '');
}
