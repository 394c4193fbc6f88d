import { expect } from 'vitest';
import { approvalFlow, echoFlow } from '../../support/flows.js';
import { blocksOf } from '../../support/manual.js';
import { test } from '../../support/weft.js';

const ENTRY = 'id at action actor { id kind name } targetId targetName workspaceId details';
const read = async (client, filter = 'first: 100') =>
  (await client.query(`{ auditLog(${filter}) { nodes { ${ENTRY} } pageInfo { hasNextPage endCursor } } }`)).auditLog;
const actions = async (client, filter?) => (await read(client, filter)).nodes.map(({ action }) => action);

test('says who did what to what and when, newest first', async ({ weft }) => {
  const member = await weft.member('configurator');
  const workflow = await member.publish(echoFlow());

  const { nodes } = await read(weft);

  expect(nodes[0]).toEqual({
    id: expect.stringMatching(/^aud_/),
    at: expect.stringMatching(/^20.*Z$/),
    action: 'workflow.published',
    actor: { id: member.memberId, kind: 'MEMBER', name: expect.any(String) },
    targetId: workflow.id,
    targetName: 'Flow',
    workspaceId: weft.workspaceId,
    details: { version: '1.0.0' },
  });
  expect(nodes.at(-1)).toMatchObject({
    action: 'tenant.created',
    actor: { kind: 'OPERATOR' },
    targetName: 'Test tenant',
  });
});

test("does not take a signed link's bearer for the operator", async ({ server, weft }) => {
  const file = await weft.upload('a.txt', 'Text');
  await (await fetch(server.services.capabilities.fileLinks.urlOf(weft.tenantId, file.id))).text();

  expect((await read(weft, 'first: 1')).nodes).toMatchObject([
    { action: 'file.downloaded', actor: { kind: 'FILE_LINK' } },
  ]);
});

test("answers the manual's example", async ({ weft }) => {
  const workflow = await weft.publish(echoFlow());

  const { auditLog } = await weft.query(blocksOf('docs/tenants.md', 'graphql')[1]);

  expect(auditLog.nodes).toMatchObject([{ targetId: workflow.id }]);
});

test('is filtered by actor, action, target, workspace and time', async ({ server, weft }) => {
  const editor = await weft.as('configurator');
  const workflow = await editor.publish(echoFlow());
  server.advanceClock(60_000);
  const workspaceId = await weft.createWorkspace();
  const [{ at }] = (await read(weft, 'first: 1')).nodes;

  expect(await actions(weft, `actorId: "${editor.keyId}"`)).toEqual(['workflow.published', 'workflow.created']);
  expect(await actions(weft, `targetId: "${workflow.id}", action: "workflow.created"`)).toEqual(['workflow.created']);
  expect(await actions(weft, `workspaceId: "${workspaceId}"`)).toEqual(['workspace.created']);
  expect(await actions(weft, `from: "${at}"`)).toEqual(['workspace.created']);
  expect(await actions(weft, `before: "${at}", first: 1`)).toEqual(['workflow.published']);
  expect(await actions(weft, 'action: "\\u0000"')).toEqual([]);
  await expect(read(weft, 'after: "nonsense"')).rejects.toMatchObject({ code: 'INPUT_INVALID' });
  await expect(read(weft, 'from: "yesterday"')).rejects.toThrow(/yesterday|DateTime/);
});

test('pages through entries of one instant, whatever arrives meanwhile', async ({ server, weft }) => {
  const entry = { tenantId: weft.tenantId, actorId: 'operator', action: 'a', targetId: 't', at: new Date() };
  const ids = ['aud_5', 'aud_4', 'aud_3', 'aud_2', 'aud_1'];
  await server.inspect((tx) =>
    tx.auditEntry.createMany({ data: ids.map((id) => ({ ...entry, id, details: Buffer.from('{}') })) }),
  );
  const all = (await read(weft)).nodes;

  const seen = [];
  for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
    const page = await read(weft, `first: 2, after: ${JSON.stringify(pageInfo.endCursor)}`);
    seen.push(...page.nodes);
    pageInfo = page.pageInfo;
    await weft.createWorkspace();
  }

  expect(all).toHaveLength(7);
  expect(seen).toEqual(all);
});

test("shows a workspace's admin that workspace, and the operator its own doings", async ({ weft, stranger }) => {
  const { tenantId, workspaceId } = weft;
  const admin = await weft.as('admin', { workspaceId });
  await (await (await weft.publish(approvalFlow())).start().untilWaiting()).approve();
  const other = await weft.createWorkspace();
  await weft.publish(echoFlow(), { workspaceId: other });
  await weft.mutate('tenantSettingsUpdate', { codeNodesEnabled: true });
  await weft.operator.mutate('tenantSuspend', { tenantId });

  expect((await actions(admin)).join(' ')).toBe(
    'approval.decided run.started workflow.published workflow.created apiKey.created workspace.created',
  );
  expect(await actions(admin, `workspaceId: "${other}"`)).toEqual([]);
  expect(await actions(stranger, `targetId: "${tenantId}"`)).toEqual([]);
  expect(await actions(weft.operator, `targetId: "${tenantId}"`)).toEqual(['tenant.suspended', 'tenant.created']);
  expect(await actions(weft.operator, `workspaceId: "${workspaceId}"`)).toEqual([]);
});

test('cannot be changed or emptied, even by the system', async ({ server, weft }) => {
  const where = { tenantId: weft.tenantId };
  for (const change of [
    (tx) => tx.auditEntry.updateMany({ where, data: { action: 'other' } }),
    (tx) => tx.auditEntry.deleteMany({ where }),
  ]) {
    await expect(server.inspect(change)).rejects.toThrow('append-only');
  }
  await expect(server.services.db.queuePool.query('TRUNCATE audit_entries')).rejects.toThrow('append-only');
});

test.for([
  ['', 'tenant_id_at'],
  [`AND action = 'a7'`, 'tenant_id_action_at'],
  [`AND actor_id = 'k7'`, 'actor_id_at'],
  [`AND target_id = 't7'`, 'target_id_at'],
  [`AND workspace_id = 'w7'`, 'workspace_id_at'],
])('a page %s is read in order from an index', async ([filter, index], { server }) => {
  await server.inspect(
    (tx) => tx.$executeRaw`
      INSERT INTO audit_entries (id, tenant_id, workspace_id, actor_id, action, target_id, details, at)
      SELECT 'bulk' || n, 'bulk', 'w' || n % 50, 'k' || n % 50, 'a' || n % 50, 't' || n % 50, '{}', to_timestamp(n)
      FROM generate_series(1, 3000) n WHERE NOT EXISTS (SELECT FROM audit_entries WHERE id = 'bulk1')`,
  );
  await server.services.db.queuePool.query('ANALYZE audit_entries');

  const plan = await server.services.db.withTenant('bulk', (tx) =>
    tx.$queryRawUnsafe(
      `EXPLAIN SELECT * FROM audit_entries WHERE at <= now() ${filter} ORDER BY at DESC, id DESC LIMIT 5`,
    ),
  );

  expect(JSON.stringify(plan)).toContain(`Index Scan Backward using audit_entries_${index}_id_idx`);
});
