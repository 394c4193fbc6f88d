import { StepError, UserError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import type { ConnectionType } from '../../nodes/ports/connections.js';
import { type Endpoint, createEndpoint } from '../outbound/endpoint.js';
import type { Kind } from '../registry/kind.js';
import { parseRegistration } from '../registry/registration.js';
import { credential, findSecrets } from '../secrets/find-secrets.js';
import { createScrubber } from '../secrets/scrubber.js';
import { type Server, connectionRegistration } from './registration.js';

const DEFAULT_MAX_ROWS = 1000;

export interface ConnectionSettings {
  type: ConnectionType;
  description?: string;
  allowWrites?: boolean;
  maxRows?: number;
}

export type Connection<Type extends ConnectionType = ConnectionType> = Extract<Server, { type: Type }> & {
  id: string;
  endpoint: Endpoint;
};

export const connectionKind: Kind<ConnectionSettings, Server, Connection> = {
  name: 'connection',
  define(registration, { limits }) {
    const { name, description, server } = parseRegistration(connectionRegistration, registration);
    const settings = { type: server.type, description };
    if (server.type !== 'POSTGRES') return { name, settings, secrets: server };
    if ((server.maxRows ?? 0) > limits.sqlRows) {
      throw new UserError('LIMIT_EXCEEDED', `maxRows is above the limit of ${limits.sqlRows}.`, 'postgres.maxRows');
    }
    const { allowWrites = false } = server;
    return { name, settings: { ...settings, allowWrites, maxRows: maxRowsOf(server, limits) }, secrets: server };
  },
  credentials: {
    // A database's password is part of its URL, so it cannot be left behind.
    keys: ['http.headers', 'smtp.password', 'webhook.secret', 'webhook.headers'],
    sentTo: ({ secrets: server }) => `${originOf(server)} ${server.type === 'SMTP' ? server.security : ''}`,
  },
  describe: ({ type }) => ({ type }),

  open({ secrets: server, ...capability }) {
    const origin = originOf(server);
    const address = server.type === 'HTTP' ? server.baseUrl : server.type === 'WEBHOOK' ? server.url : origin;
    const endpoint = createEndpoint(capability, address, 'headers' in server ? server.headers : {});
    const secrets = [...findSecrets(new URL(address), endpoint.secretHeaders), ...passwordsOf(server).map(credential)];
    return { ...server, id: capability.id, endpoint: { ...endpoint, origin, scrubber: createScrubber(secrets) } };
  },
};

export function originOf(server: Server): string {
  if (server.type === 'HTTP') return new URL(server.baseUrl).origin;
  if (server.type === 'WEBHOOK') return new URL(server.url).origin;
  return server.type === 'SMTP' ? server.origin : server.url.origin;
}

export function maxRowsOf({ maxRows = DEFAULT_MAX_ROWS }: { maxRows?: number }, limits: Limits): number {
  return Math.min(maxRows, limits.sqlRows);
}

/** In each form that the server has them in. */
function passwordsOf(server: Server): string[] {
  if (server.type === 'WEBHOOK') return [server.secret, server.secret.replace(/^whsec_/, '')];
  if (server.type === 'POSTGRES') return server.url.password ? [server.url.password] : [];
  if (server.type === 'HTTP' || server.password === undefined) return [];
  const { user, password } = server;
  return [password, ...[password, `\0${user}\0${password}`].map((login) => Buffer.from(login).toString('base64'))];
}

export function invalidRequest(problem: string): StepError {
  return new StepError('REQUEST_INVALID', `Nothing was sent: ${problem}.`, {
    hint: "Look at the step's input in the trace, and check the fields that it came from.",
  });
}
