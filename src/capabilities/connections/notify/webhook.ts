import { createHmac } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { CallOptions } from '../../../nodes/ports.js';
import type { Notification } from '../../../nodes/ports/connections.js';
import type { Send } from '../../outbound/send.js';
import { type Connection, invalidRequest } from '../connection.js';

/** Signed as Standard Webhooks are, so that their libraries verify it. */
export async function sendWebhook(
  { endpoint, url, secret }: Connection<'WEBHOOK'>,
  { to, subject, message }: Notification,
  { send, signal, idempotencyKey: messageId }: CallOptions & { send: Send },
): Promise<{ messageId: string }> {
  const crowded = to.findIndex((recipient) => typeof recipient === 'object');
  if (crowded !== -1) throw invalidRequest(`recipient ${crowded + 1} is not text. For several, write \`to\` as a list`);

  const body = JSON.stringify({ to, subject, message });
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : secret;
  const signature = createHmac('sha256', key).update(`${messageId}.${timestamp}.${body}`).digest('base64');
  const headers = {
    'content-type': 'application/json',
    'idempotency-key': messageId,
    'webhook-id': messageId,
    'webhook-timestamp': timestamp,
    'webhook-signature': `v1,${signature}`,
  };

  // A redirect may turn the POST into a GET, which would pass for a delivery.
  const reply = await send(endpoint, { method: 'POST', url: new URL(url), headers, body, signal, redirect: 'fail' });
  // The status says that it was delivered, whatever becomes of the rest.
  await buffer(reply.body).catch(() => {});
  return { messageId };
}
