import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/shop/shop.js';

async function openShop() {
  const shop = await startShop();
  onTestFinished(() => shop.close());
  return {
    refund: (key, body) =>
      fetch(`${shop.url}/refunds`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { 'idempotency-key': key }) },
        body: JSON.stringify(body),
      }),
    refunds: async () => (await fetch(`${shop.url}/refunds`)).json(),
  };
}

test('a repeated key pays once, and cannot pay something else', async () => {
  const shop = await openShop();

  const first = await (await shop.refund('key', { orderId: 'A-1001', amount: 45 })).json();

  expect(await (await shop.refund('key', { orderId: 'A-1001', amount: 45 })).json()).toEqual(first);
  expect(await shop.refund('key', { orderId: 'A-1001', amount: 5 })).toMatchObject({ status: 409 });
  expect(await shop.refunds()).toEqual([first]);
});

test.each([
  [400, undefined, { orderId: 'A-1001', amount: 45 }],
  [404, 'key', { orderId: 'A-0', amount: 45 }],
  [422, 'key', { orderId: 'A-1001', amount: 46 }],
])('a bad refund gets %i and pays nothing', async (status, key, body) => {
  const shop = await openShop();

  expect(await shop.refund(key, body)).toMatchObject({ status });
  expect(await shop.refunds()).toEqual([]);
});
