import { StepError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { createKeyedQueue } from '../../base/keyed-queue.js';
import type { ConnectionType, Connections } from '../../nodes/ports/connections.js';
import { createDial } from '../outbound/dial.js';
import type { Guard } from '../outbound/guard.js';
import { createSend } from '../outbound/send.js';
import type { Find } from '../registry/finder.js';
import { type Connection, connectionKind } from './connection.js';
import { sendRequest } from './http/send-request.js';
import { sendEmail } from './notify/email.js';
import { sendWebhook } from './notify/webhook.js';
import { runQuery } from './postgres/run-query.js';

/** Gives a function that makes one tenant's port. */
export function createConnectionsPorts(guard: Guard, limits: Limits): (find: Find, tenantId: string) => Connections {
  const enqueue = createKeyedQueue(limits.sqlSessions);

  return (find, tenantId) => {
    const send = createSend(guard, tenantId, limits);
    const dial = createDial(guard, tenantId);

    async function open<Type extends ConnectionType>(name: string, ...types: Type[]): Promise<Connection<Type>> {
      const connection = await find(connectionKind, name);
      if (types.some((type) => type === connection.type)) return connection as Connection<Type>;
      throw new StepError('CAPABILITY_UNKNOWN', `The connection "${name}" is not of the type ${types.join(' or ')}.`, {
        hint: 'Name another, or ask a developer to register one.',
      });
    }

    return {
      async request(name, request, options) {
        const connection = name === undefined ? undefined : await open(name, 'HTTP');
        return sendRequest(connection, request, { ...options, send, limits });
      },
      allowsWrites: async (name) => (await open(name, 'POSTGRES')).allowWrites ?? false,
      async query(name, statement, { signal }) {
        const connection = await open(name, 'POSTGRES');
        const run = () => runQuery(connection, statement, { dial, limits, signal });
        return enqueue(`${tenantId} ${connection.id}`, signal, run);
      },
      async notify(name, notification, options) {
        const connection = await open(name, 'SMTP', 'WEBHOOK');
        return connection.type === 'SMTP'
          ? sendEmail(connection, notification, { ...options, dial })
          : sendWebhook(connection, notification, { ...options, send });
      },
    };
  };
}
