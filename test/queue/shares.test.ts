import { expect, test } from 'vitest';
import { Shares } from '../../src/queue/shares.js';

function fill(shares: Shares, tenant: string): number {
  const room = shares.roomFor(tenant);
  for (let count = 0; count < room; count++) shares.take(tenant);
  return room;
}

test('a tenant alone has the whole capacity, and leaves room for those who come later', () => {
  const shares = new Shares(500);

  expect(['a', 'a', 'b', 'c', 'd'].map((tenant) => fill(shares, tenant))).toEqual([500, 0, 250, 125, 63]);
});

test('busy tenants come to equal shares as their jobs end', () => {
  const shares = new Shares(500);
  const tenants = ['a', 'b', 'c'];
  for (const tenant of tenants) fill(shares, tenant);

  for (let round = 0; round < 500; round++) {
    for (const tenant of tenants) {
      shares.release(tenant);
      fill(shares, tenant);
    }
  }

  for (const tenant of tenants) expect(Math.abs(shares.takenBy(tenant) - 250)).toBeLessThanOrEqual(1);
});
