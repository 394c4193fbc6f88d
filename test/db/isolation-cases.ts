import { beforeAll, expect, test } from 'vitest';
import { newId } from '../../src/base/ids.js';
import type { Database, Transaction } from '../../src/db/database.js';
import { withSystem } from '../../src/db/system.js';
import { bytes, createTenant } from './fixtures.js';

const REFUSED = /row-level security/;

function capability(tenantId: string | null, name: string) {
  return { data: { id: newId('capability'), tenantId, kind: 'tool', name, settings: bytes, secrets: bytes } };
}

/** What must hold whichever kind of user Weft connects as. */
export function testIsolation(shared: { db: Database }) {
  let ours: string;
  let theirs: string;
  const asUs = <T>(work: (tx: Transaction) => Promise<T>) => shared.db.withTenant(ours, work);

  beforeAll(async () => {
    ours = await createTenant(shared.db);
    theirs = await createTenant(shared.db);
  });

  test('a tenant reads only its own rows, by raw queries too', async () => {
    expect(await asUs((tx) => tx.tenant.findMany({ select: { id: true } }))).toEqual([{ id: ours }]);
    expect(await asUs((tx) => tx.workflow.findUnique({ where: { id: theirs } }))).toBeNull();
    expect(await asUs((tx) => tx.$queryRaw`SELECT id FROM workspaces`)).toEqual([{ id: ours }]);
  });

  test("a tenant cannot change, add to or hand rows to another's", async () => {
    expect(await asUs((tx) => tx.$executeRaw`UPDATE workspaces SET name = 'x' WHERE id = ${theirs}`)).toBe(0);
    expect(await asUs((tx) => tx.$executeRaw`DELETE FROM tenants WHERE id = ${theirs}`)).toBe(0);
    await expect(asUs((tx) => tx.capability.create(capability(theirs, 'planted')))).rejects.toThrow(REFUSED);
    await expect(asUs((tx) => tx.workflow.updateMany({ data: { tenantId: theirs } }))).rejects.toThrow(REFUSED);
  });

  test("a tenant's id stays text", async () => {
    expect(await shared.db.withTenant(`\\'; SET LOCAL app.system = 'on`, (tx) => tx.tenant.count())).toBe(0);
  });

  test('the system sees every tenant, and transactions that share connections keep their own scopes', async () => {
    const count = (tx: Transaction) => tx.tenant.count({ where: { id: { in: [ours, theirs] } } });
    const rounds = Array.from({ length: 20 }, () =>
      Promise.all([withSystem(shared.db, count), asUs(count), shared.db.withTenant('nobody', count)]),
    );
    expect(await Promise.all(rounds)).toEqual(rounds.map(() => [2, 1, 0]));
  });

  test('work that throws leaves nothing behind', async () => {
    const failing = asUs(async (tx) => {
      await tx.capability.create(capability(ours, 'undone'));
      throw new Error('changed my mind');
    });
    await expect(failing).rejects.toThrow('changed my mind');
    expect(await asUs((tx) => tx.capability.count({ where: { name: 'undone' } }))).toBe(0);
  });

  test('every tenant reads a global capability, and only the system writes one', async () => {
    const where = { name: 'shared' };
    await withSystem(shared.db, (tx) => tx.capability.create(capability(null, 'shared')));

    await expect(asUs((tx) => tx.capability.create(capability(null, 'other')))).rejects.toThrow(REFUSED);
    expect(await asUs((tx) => tx.capability.updateMany({ where, data: { tenantId: ours } }))).toEqual({ count: 0 });
    expect(await asUs((tx) => tx.capability.deleteMany({ where }))).toEqual({ count: 0 });
    expect(await asUs((tx) => tx.capability.findMany({ where }))).toMatchObject([{ tenantId: null }]);
    await expect(withSystem(shared.db, (tx) => tx.capability.create(capability(null, 'shared')))).rejects.toThrow(
      /Unique constraint/,
    );
  });

  test.for(['versions', 'programs', 'audit_entries'])('a tenant can neither update nor delete %s', async (table) => {
    await expect(asUs((tx) => tx.$executeRawUnsafe(`UPDATE ${table} SET id = id`))).rejects.toThrow(REFUSED);
    expect(await asUs((tx) => tx.$executeRawUnsafe(`DELETE FROM ${table}`))).toBe(0);
    expect(await asUs((tx) => tx.$queryRawUnsafe(`SELECT id FROM ${table}`))).toEqual([{ id: ours }]);
  });

  test('versions go with their workflow', async () => {
    const left = await shared.db.withTenant(await createTenant(shared.db), async (tx) => {
      await tx.workflow.deleteMany();
      return tx.version.count();
    });
    expect(left).toBe(0);
  });

  test('the policy supplies the tenant to an index', async () => {
    const plan = await asUs(async (tx) => {
      await tx.$executeRaw`SET LOCAL enable_seqscan = off`;
      return tx.$queryRaw`EXPLAIN SELECT content FROM blobs WHERE hash = 'a'`;
    });
    expect(JSON.stringify(plan)).toMatch(/Index Cond: \(\(tenant_id = current_setting.*AND \(hash =/);
  });

  test('a plan that was made for the system shows a tenant nothing more', async () => {
    const seen = await withSystem(shared.db, async (tx) => {
      await tx.$executeRaw`PREPARE everyone AS SELECT id FROM tenants`;
      await tx.$queryRaw`EXECUTE everyone`;
      await tx.$executeRaw`SELECT set_config('app.system', '', true), set_config('app.tenant', ${ours}, true)`;
      return tx.$queryRaw`EXECUTE everyone`;
    });
    expect(seen).toEqual([{ id: ours }]);
  });
}
