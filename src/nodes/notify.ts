import { z } from 'zod';
import { capability, mapping, value } from '../ir/parts.js';
import { defineNodeType } from './node-type.js';
import type { Notification } from './ports/connections.js';

export const notifyNode = defineNodeType({
  type: 'notify',
  description: 'Sends an email, or a message to a signed webhook.',
  config: z.strictObject({
    connection: capability('connection', { types: ['SMTP', 'WEBHOOK'], needs: { SMTP: 'to' } }),
    to: value().optional().describe('One recipient, or a list that has a value for each.'),
    subject: value().optional(),
    message: value(),
    inputMapping: mapping().optional().describe('Values that the templates see besides the state.'),
  }),
  result: { messageId: { type: 'string' } },
  effect: 'write',
  input: ({ config, resolve }): Notification => ({
    // The list is taken apart before it is resolved, so the data never decides how many recipients there are.
    to: [config.to ?? []].flat().map((recipient) => resolve.value(recipient)),
    subject: resolve.text(config.subject ?? ''),
    message: resolve.value(config.message),
  }),
  execute: ({ config, input, connections, signal, idempotencyKey }) =>
    connections.notify(config.connection, input, { signal, idempotencyKey }),
});
