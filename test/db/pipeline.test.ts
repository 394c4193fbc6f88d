import { Client } from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Prisma } from '../../src/db/database.js';
import { withSystem } from '../../src/db/system.js';
import { createTenant, useDatabase } from './fixtures.js';

const shared = useDatabase();
const rename = (name: string) => Prisma.sql`UPDATE tenants SET name = ${name}`;
const names = Prisma.sql`SELECT name FROM tenants`;
const failure = Prisma.sql`SELECT 1 / ${0}::int`;
const namesIn = (id: string) => shared.db.withTenant(id, (tx) => tx.queryLast(names));

async function countTrips(work) {
  const query = vi.spyOn(Client.prototype, 'query');
  onTestFinished(() => query.mockRestore());
  query.mockClear();
  await shared.db.withTenant('a', work);
  return query.mock.calls.length;
}

test('a transaction makes one round trip for each answer that it waits for', async () => {
  expect(await countTrips(async () => {})).toBe(0);
  expect(await countTrips(async (tx) => tx.defer(rename('one'), rename('two')))).toBe(1);
  expect(await countTrips((tx) => (tx.defer(rename('one')), tx.queryLast(names)))).toBe(1);
  expect(await countTrips((tx) => (tx.defer(rename('one')), tx.tenant.findUnique({ where: { id: 'a' } })))).toBe(2);
});

test("deferred statements keep their place among Prisma's, and their tenant", async () => {
  const [ours, theirs] = [await createTenant(shared.db), await createTenant(shared.db)];

  const seen = await shared.db.withTenant(ours, async (tx) => {
    tx.defer(rename('first'));
    const between = await tx.tenant.findMany();
    tx.defer(rename('second'));
    return between;
  });

  expect(seen).toMatchObject([{ name: 'first' }]);
  expect([await namesIn(ours), await namesIn(theirs)]).toEqual([[{ name: 'second' }], [{ name: 'Tenant' }]]);
});

test('a deferred statement that fails undoes its transaction, and spoils no other', async () => {
  const id = await createTenant(shared.db);
  const firstPrepared = Prisma.sql`UPDATE tenants SET name = ${'never'} WHERE true`;

  const failing = shared.db.withTenant(id, async (tx) => tx.defer(rename('undone'), failure, firstPrepared));

  await expect(failing).rejects.toThrow('division by zero');
  expect(await namesIn(id)).toEqual([{ name: 'Tenant' }]);
  await shared.db.withTenant(id, async (tx) => tx.defer(firstPrepared, rename('done')));
  expect(await namesIn(id)).toEqual([{ name: 'done' }]);
});

test('nothing runs in a transaction whose tenant could not be set', async () => {
  await createTenant(shared.db);
  const outcomes = [];

  const unscoped = shared.db.withTenant('\0', async (tx) => {
    outcomes.push(...(await Promise.allSettled([tx.query(names), tx.$queryRaw`SELECT name FROM tenants`])));
  });

  await expect(unscoped).rejects.toThrow('0x00');
  expect(outcomes).toMatchObject([{ status: 'rejected' }, { status: 'rejected' }]);
});

test('a transaction that has ended takes no more statements', async () => {
  const id = await createTenant(shared.db);
  const used = await shared.db.withTenant(id, async (tx) => (await tx.tenant.count(), tx));
  const unused = await shared.db.withTenant(id, async (tx) => tx);

  for (const tx of [used, unused]) {
    await expect(tx.query(names)).rejects.toThrow('has ended');
    await expect(tx.tenant.findMany()).rejects.toThrow(/transaction/i);
  }
});

test("a plan that is kept shows each caller its own rows, the system's too", async () => {
  const ids = [await createTenant(shared.db), await createTenant(shared.db)];
  const both = Prisma.sql`SELECT id FROM tenants WHERE id = ANY(${ids}::text[])`;

  for (let round = 0; round < 8; round++) {
    for (const id of ids) expect(await shared.db.withTenant(id, (tx) => tx.query(both))).toEqual([{ id }]);
    expect(await withSystem(shared.db, (tx) => tx.query(both))).toHaveLength(2);
  }
});

test('a snapshot can begin in the trip that renews the kept plans', async () => {
  const isolation = Prisma.sql`SELECT current_setting('transaction_isolation') AS level`;
  const read = () => shared.db.withTenant('a', (tx) => tx.query(isolation), { snapshot: true });
  await read();

  const now = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
  onTestFinished(() => now.mockRestore());

  expect(await read()).toEqual([{ level: 'repeatable read' }]);
});

test('a snapshot shares no commit with a transaction that is none', async () => {
  const isolation = () => Prisma.sql`SELECT current_setting('transaction_isolation') AS level`;
  const read = (snapshot: boolean) => shared.db.withTenant('a', (tx) => tx.queryLast(isolation()), { snapshot });

  expect(await Promise.all([read(true), read(false)])).toEqual([
    [{ level: 'repeatable read' }],
    [{ level: 'read committed' }],
  ]);
});
