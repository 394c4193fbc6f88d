import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Json, decodeJson } from '../../src/base/json.js';
import { Packer, unpack } from '../../src/db/blobs.js';
import type { Transaction } from '../../src/db/database.js';
import { createRun, createTenant, useDatabase } from './fixtures.js';

const shared = useDatabase();
const large = (seed: string) => seed.repeat(10_000);

/** A hold of a run: a new run of a new tenant, unless they are given. */
async function hold(tenant?: string, run?: string) {
  const tenantId = tenant ?? (await createTenant(shared.db));
  const runId = run ?? (await createRun(shared.db, tenantId));
  const packer = new Packer(tenantId, runId);
  const transact = <T>(work: (tx: Transaction) => Promise<T>) => shared.db.withTenant(tenantId, work);
  return {
    tenantId,
    runId,
    packer,
    transact,
    async store(...values: Json[]) {
      const stored = values.map((value) => packer.pack(value));
      await transact((tx) => packer.flush(tx));
      return stored;
    },
    read: (stored: Uint8Array[]) => transact((tx) => unpack(tx, stored)),
    count: () => transact(async (tx) => ({ blobs: await tx.blob.count(), uses: await tx.blobUse.count() })),
  };
}

async function countBlobStatements(work: () => Promise<unknown>) {
  shared.statements.length = 0;
  await work();
  return shared.statements.filter((sql) => sql.includes('blobs')).length;
}

/** Containers that are large in themselves, each inside the next. */
function nest(depth: number): Json {
  return Array.from({ length: depth }).reduce<Json>((inner) => [inner, 'a'.repeat(5000), 'b'.repeat(5000)], large('x'));
}

test('a small value is plain JSON and needs no statement', async () => {
  const run = await hold();
  const value = { a: [1, null, '@'] };

  expect(decodeJson(run.packer.pack(value))).toEqual(value);
  expect(await countBlobStatements(async () => run.read(await run.store(value)))).toBe(0);
});

test('any value comes back as it was, whatever its keys and text', async () => {
  const run = await hold();
  const text = fc.constantFrom('', '@', '__proto__', 'constructor', '0', '\0', '\ud800', '退款😀', '"\\');
  const sized = fc.tuple(text, fc.constantFrom(1, 3000, 9000)).map(([part, times]) => part.repeat(times));
  const { json } = fc.letrec<{ json: Json }>((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(sized, fc.constantFrom(null, true, -1.5)),
      fc.array(tie('json'), { maxLength: 4 }),
      fc.array(fc.tuple(fc.oneof(text, sized), tie('json')), { maxLength: 4 }).map(Object.fromEntries),
    ),
  }));

  await fc.assert(
    fc.asyncProperty(fc.array(json), async (values) => {
      expect(JSON.stringify(await run.read(await run.store(...values)))).toBe(JSON.stringify(values));
    }),
    { seed: 1, numRuns: 60 },
  );
  expect((await run.count()).blobs).toBeGreaterThan(20);
});

test('data that looks like a reference stays data', async () => {
  const run = await hold();
  const reference = Buffer.from(run.packer.pack(large('x'))).toString();
  const values = [reference, JSON.parse(reference.slice(1))];

  expect(await run.read(await run.store(...values))).toEqual(values);
});

test('a document is stored and sent once, whatever is wrapped around it', async () => {
  const run = await hold();
  const document = { rows: Array.from({ length: 100_000 }, (_, id) => ({ id, text: 'x'.repeat(30) })) };
  const [first] = await run.store({ step: 1, document });

  expect(await countBlobStatements(() => run.store([[document]], { copy: structuredClone(document) }))).toBe(0);
  expect(first.length).toBeLessThan(200);
  expect(await run.count()).toEqual({ blobs: 1, uses: 1 });
  expect(JSON.stringify(await run.read([first])) === JSON.stringify([{ step: 1, document }])).toBe(true);
});

test('a container that was packed or unpacked is not read again', async () => {
  const run = await hold();
  let reads = 0;
  const watch = (value: Json) => Object.defineProperty(value, 0, { get: () => String(++reads > 0), enumerable: true });
  const packed = watch(Array(5000).fill('true'));
  const stored = await run.store(packed);
  const resumed = await hold(run.tenantId, run.runId);
  const [unpacked] = await resumed.transact((tx) => resumed.packer.unpack(tx, stored));
  reads = 0;

  const statements = await countBlobStatements(() => Promise.all([run.store(packed), resumed.store(watch(unpacked))]));

  expect({ reads, statements }).toEqual({ reads: 0, statements: 0 });
});

test("a run that takes another's value touches its blobs and uses them, nested ones too", async () => {
  const first = await hold();
  const stored = await first.store(nest(2));
  await first.transact((tx) => tx.blob.updateMany({ data: { touchedAt: new Date(0) } }));
  const second = await hold(first.tenantId);

  await second.store(...(await second.transact((tx) => second.packer.unpack(tx, stored))));

  expect(await second.count()).toEqual({ blobs: 3, uses: 6 });
  expect(await second.transact((tx) => tx.blob.count({ where: { touchedAt: new Date(0) } }))).toBe(0);
});

test("a tenant cannot read another's blob by its hash", async () => {
  const stored = await (await hold()).store(large('secret'));
  await expect((await hold()).read(stored)).rejects.toThrow('is missing');
});

test('one statement writes and one reads, however many and however nested the blobs', async () => {
  const run = await hold();
  const values = [nest(10), ...Array.from({ length: 50 }, (_, index) => large(`${index},`))];

  expect(
    await countBlobStatements(async () => expect(await run.read(await run.store(...values))).toEqual(values)),
  ).toBe(2);
});

test('a value that holds another twice, forty times over, stays small', async () => {
  const run = await hold();
  const doubled = Array.from({ length: 40 }).reduce<Json>((inner) => [inner, inner], 'seed');

  let [value] = await run.read(await run.store(doubled));

  for (let level = 0; level < 40; level++) value = (value as Json[])[level % 2];
  expect(value).toBe('seed');
  expect((await run.count()).blobs).toBeLessThan(10);
});

test('what is packed after a flush, in the same transaction, goes with the next one', async () => {
  const run = await hold();
  const early = run.packer.pack(large('a'));
  const late = await run.transact(async (tx) => {
    run.packer.flush(tx);
    return run.packer.pack(large('b'));
  });

  await run.store();

  expect(await run.read([early, late])).toEqual([large('a'), large('b')]);
});

test('runs that write the same blobs in opposite orders do not deadlock', async () => {
  const tenantId = await createTenant(shared.db);
  const runs = await Promise.all(Array.from({ length: 8 }, () => hold(tenantId)));
  const values = Array.from({ length: 100 }, (_, index) => large(`${index},`));

  await Promise.all(runs.map((run, index) => run.store(...(index % 2 ? values : values.toReversed()))));

  expect(await runs[0].count()).toEqual({ blobs: 100, uses: 800 });
});
