import { afterAll, beforeAll } from 'vitest';
import { newId } from '../../src/base/ids.js';
import { encodeJson } from '../../src/base/json.js';
import { createLogger } from '../../src/base/log.js';
import type { Database } from '../../src/db/database.js';
import { openDatabase } from '../../src/db/open.js';
import { createTestDatabase } from '../support/database.js';

export const log = createLogger('silent');
export const bytes = encodeJson({});

/** One open database for the tests of a file or a `describe`, with the statements that it has run. */
export function useDatabase(create = createTestDatabase) {
  const shared = { statements: [] } as unknown as { db: Database; url: string; statements: string[] };
  let drop: () => Promise<void>;
  beforeAll(async () => {
    const created = await create();
    drop = created.drop;
    shared.url = created.env.DATABASE_URL;
    shared.db = await openDatabase(created.location, { log, onQuery: (sql) => shared.statements.push(sql) });
  });
  afterAll(async () => {
    await shared.db.close();
    await drop();
  });
  return shared;
}

/** A tenant with one workspace, workflow, program, version and audit entry, all with the tenant's id. */
export async function createTenant(db: Database): Promise<string> {
  const id = newId('tenant');
  const own = { id, tenantId: id };
  const at = new Date();
  await db.withTenant(id, async (tx) => {
    await tx.tenant.create({ data: { id, slug: id, name: 'Tenant' } });
    await tx.workspace.create({ data: { ...own, name: 'Main' } });
    await tx.workflow.create({
      data: { ...own, workspaceId: id, key: 'flow', name: 'Flow', draftIr: bytes, draftRevision: 1 },
    });
    await tx.program.create({ data: { ...own, ir: bytes, plan: bytes, children: bytes } });
    await tx.version.create({
      data: { ...own, workflowId: id, programId: id, number: '1.0.0', publishedBy: id, publishedAt: at },
    });
    await tx.auditEntry.create({ data: { ...own, actorId: id, action: 'made', targetId: id, details: bytes, at } });
  });
  return id;
}

export async function createRun(db: Database, tenantId: string): Promise<string> {
  const id = newId('run');
  const parents = { tenantId, workspaceId: tenantId, workflowId: tenantId, programId: tenantId };
  await db.withTenant(tenantId, (tx) =>
    tx.run.create({
      data: { id, ...parents, status: 'QUEUED', startedBy: tenantId, input: bytes, createdAt: new Date() },
    }),
  );
  return id;
}
