// The shop behind the refund example's tools:
//   GET  /orders/:id
//   POST /refunds  { orderId, amount }, with an Idempotency-Key header
//   GET  /refunds
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import Fastify from 'fastify';

const orders = JSON.parse(readFileSync(new URL('orders.json', import.meta.url), 'utf8'));

const refundSchema = {
  headers: { type: 'object', required: ['idempotency-key'] },
  body: {
    type: 'object',
    required: ['orderId', 'amount'],
    properties: { orderId: { type: 'string' }, amount: { type: 'number', exclusiveMinimum: 0 } },
  },
};

export async function startShop(port = 0) {
  /** By idempotency key. They are kept in memory only, so an order can be refunded as often as you like to try it. */
  const refunds = new Map();
  const app = Fastify({ forceCloseConnections: true });

  app.get('/orders/:id', (request) => requireOrder(request.params.id));

  app.get('/refunds', () => [...refunds.values()]);

  app.post('/refunds', { schema: refundSchema }, ({ headers, body: { orderId, amount } }) => {
    const { total } = requireOrder(orderId);
    if (amount > total) throw refusal(422, `Order ${orderId} came to ${total}, so ${amount} cannot be refunded.`);

    const key = headers['idempotency-key'];
    const refund = refunds.get(key) ?? { id: `R-${randomUUID().slice(0, 8)}`, orderId, amount };
    if (refund.orderId !== orderId || refund.amount !== amount) throw refusal(409, 'That key paid another refund.');
    refunds.set(key, refund);
    return refund;
  });

  return { url: await app.listen({ host: '127.0.0.1', port }), close: () => app.close() };
}

function requireOrder(id) {
  const order = orders.find((candidate) => candidate.id === id);
  if (!order) throw refusal(404, `There is no order ${id}.`);
  return order;
}

function refusal(statusCode, message) {
  return Object.assign(new Error(message), { statusCode });
}
