import { expect } from 'vitest';
import { may, reach } from '../../src/access/ability.js';
import { requireHolding } from '../../src/access/actor.js';
import { grantOf } from '../../src/access/roles.js';
import { approvalFlow, chain, echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const FORBIDDEN = { code: 'FORBIDDEN' };
const ids = ({ nodes }) => nodes.map(({ id }) => id);

test('a runner reads, follows and cancels its own runs, and no others', async ({ weft }) => {
  const workflow = await weft.publish(approvalFlow());
  const [runner, rival] = [await weft.as('runner'), await weft.as('runner')];
  const own = await runner.workflow(workflow).start().untilWaiting();
  const other = await rival.workflow(workflow).start();

  expect(await runner.run(other).read()).toBeNull();
  await expect(runner.run(other).cancel()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(ids((await runner.workflow(workflow).read('runs { nodes { id } }')).runs)).toEqual([own.id]);
  const { workspace } = await runner.query(`{ workspace(id: "${weft.workspaceId}") { runs { nodes { id } } } }`);
  expect(ids(workspace.runs)).toEqual([own.id]);
  await expect(own.approve()).rejects.toMatchObject(FORBIDDEN);
  expect(await own.cancel()).toEqual({ status: 'CANCELLED' });
});

test('a runner starts only the live version, and cannot see how it is made', async ({ weft }) => {
  const published = await weft.publish(echoFlow());
  const live = await published.publish();
  const workflow = (await weft.as('runner')).workflow(published);

  for (const options of [{ draft: true }, { mocks: {} }, { version: '1.0.0' }, { version: '9.9.9' }]) {
    await expect(workflow.start({}, options)).rejects.toMatchObject(FORBIDDEN);
  }
  for (const selection of [
    'draft { revision }',
    'liveVersion { ir }',
    'versions { nodes { id } }',
    'version(version: "1.0.0") { id }',
  ]) {
    await expect(workflow.read(selection)).rejects.toMatchObject(FORBIDDEN);
  }
  const run = await workflow.start({}, { version: live });
  expect(await run.read('ir workflow { key }')).toEqual({ ir: null, workflow: { key: 'echo' } });
});

test('an approver finds and decides the approvals of its workspace without reading the run', async ({ weft }) => {
  const elsewhere = await weft.publish(approvalFlow(), { workspaceId: await weft.createWorkspace() });
  await elsewhere.start().untilWaiting();
  const workflow = await weft.publish(approvalFlow({ inputMapping: { amount: 5 } }));
  const run = await workflow.start().untilWaiting();
  const approver = await weft.as('approver', { workspaceId: weft.workspaceId });

  const { approvals } = await approver.query('{ approvals { nodes { id runId title context } } }');
  expect(approvals.nodes).toMatchObject([{ runId: run.id, title: 'Go ahead?', context: { amount: 5 } }]);
  expect(await approver.run(run).read()).toBeNull();
  for (const list of ['runs', 'workflows']) {
    const query = `{ workspace(id: "${weft.workspaceId}") { ${list} { nodes { id } } } }`;
    await expect(approver.query(query)).rejects.toMatchObject(FORBIDDEN);
  }

  await approver.mutate('approvalDecide', { approvalId: approvals.nodes[0].id, approved: true });
  expect(await run.output()).toEqual({ answer: 'yes' });
  expect((await approver.query('{ approvals { nodes { id } } }')).approvals.nodes).toEqual([]);
});

test('lists hold nothing of another tenant or workspace', async ({ weft, stranger }) => {
  await (await stranger.publish(approvalFlow())).start().untilWaiting();
  const second = await weft.createWorkspace();
  const query = '{ workspaces { nodes { id } } approvals { nodes { id } } }';

  const all = await weft.query(query);
  expect([ids(all.workspaces), ids(all.approvals)]).toEqual([[second, weft.workspaceId], []]);
  const confined = await (await weft.as('admin', { workspaceId: second })).query(query);
  expect(ids(confined.workspaces)).toEqual([second]);
});

test("a workspace's admin neither makes nor revokes a key for the whole tenant", async ({ weft }) => {
  const local = await weft.as('admin', { workspaceId: weft.workspaceId });
  const wide = await weft.as('viewer');

  await expect(local.mutate('apiKeyCreate', { name: 'Wide', role: 'viewer' })).rejects.toMatchObject(FORBIDDEN);
  await expect(local.mutate('apiKeyRevoke', { apiKeyId: wide.keyId })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await local.mutate('apiKeyCreate', { name: 'Peer', role: 'admin', workspaceId: weft.workspaceId });
  const { viewer } = await local.query('{ viewer { permissions } }');
  expect(viewer.permissions).toContain('keys.manage');
  expect(viewer.permissions).not.toContain('capabilities.register');
});

test('several grants add up, each in its own workspace', () => {
  const actor = { id: 'a', tenantId: 't', grants: [grantOf('viewer', 'one'), grantOf('admin', 'two')] };

  expect(may(actor, 'read', 'Workflow', { workspaceId: 'one' })).toBe(true);
  expect(may(actor, 'edit', 'Workflow', { workspaceId: 'one' })).toBe(false);
  expect(reach(actor, 'edit', 'Workflow')).toEqual({ OR: [{ tenantId: 't', workspaceId: 'two' }] });
  expect(() => requireHolding(actor, grantOf('viewer', 'one'))).not.toThrow();
  expect(() => requireHolding(actor, grantOf('runner', 'one'))).toThrow('runs.start');
  expect(() => requireHolding(actor, grantOf('viewer', null))).toThrow('the whole tenant');
});

test("the operator's tools serve every tenant, and a tenant's serve it alone", async ({ weft, stranger, tools }) => {
  tools.route('/:owner', ({ path }) => ({ path }));
  await weft.operator.registerTool(tools.tool('whose', 'GET /global'));
  await weft.registerTool(tools.tool('whose', 'GET /own'));
  const ir = chain([
    { id: 'ask', type: 'tool', toolName: 'whose', outputMapping: { path: '$.result.path' } },
    { id: 'done', type: 'end' },
  ]);

  expect(await (await weft.publish(ir)).start().output()).toEqual({ path: '/own' });
  expect(await (await stranger.publish(ir)).start().output()).toEqual({ path: '/global' });
});

test("a key's secret is neither stored nor logged", async ({ server, weft }) => {
  const { key } = await weft.as('viewer');
  const [keys, entries] = await server.inspect(async (tx) => [
    await tx.apiKey.findMany(),
    await tx.auditEntry.findMany(),
  ]);
  const details = entries.map((entry) => Buffer.from(entry.details).toString());

  expect(JSON.stringify([keys, details, server.logs])).not.toContain(key);
});

test('without an operator key, nobody is the operator', async ({ launch }) => {
  const { server, weft } = await launch();
  await server.restart({ operatorKey: undefined });

  for (const caller of [weft.operator, weft.withKey('undefined'), weft.withKey(' ')]) {
    await expect(caller.query('{ tenants { nodes { id } } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  }
});
