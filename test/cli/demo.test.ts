import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../support/client.js';
import { curlCommandsIn, paste } from '../support/curl.js';
import { createDeployment } from '../support/deployment.js';
import { chain } from '../support/flows.js';
import { startModelServer } from '../support/model-server.js';
import { runHandle } from '../support/run-handle.js';
import { createTenant } from '../support/tenant.js';

async function startDemo(deployment, env = {}) {
  const server = await deployment.start(['serve', '--demo'], env);
  const [, key, shopUrl] = await server.printed(/Admin key +(\S+)[^]*Shop +(\S+)\/refunds/);
  const client = createClient(deployment, key);
  onTestFinished(client.close);
  const [expense, refund] = curlCommandsIn(server.output.stdout);
  const [, tenant, emails, password] = /Tenant +(\S+)\s+Email +(.+)\s+Password +(\S+)/.exec(server.output.stdout);

  async function signIn(role, own = password) {
    const input = { tenant, email: `${role}@example.com`, password: own };
    return createClient(deployment, (await createClient(deployment).mutate('signIn', input, 'token')).token);
  }

  async function liveVersions() {
    const { workspaces } = await client.query(
      '{ workspaces { nodes { workflows { nodes { key liveVersion { version } } } } } }',
    );
    const workflows = workspaces.nodes.flatMap((workspace) => workspace.workflows.nodes);
    return workflows.map(({ key: name, liveVersion }) => [name, liveVersion?.version]);
  }
  const refunds = async () => (await fetch(`${shopUrl}/refunds`)).json();
  const run = ({ id }) => runHandle(client, id);
  return { server, client, key, emails, password, signIn, shopUrl, expense, refund, liveVersions, refunds, run };
}

test('without a model the refund is a mocked draft, and a waiting one finishes after a restart', async () => {
  const deployment = await createDeployment();
  const first = await startDemo(deployment);
  const versions = [
    ['wf_order_refund', undefined],
    ['expense_approval', '1.0.0'],
  ];
  expect(await first.liveVersions()).toEqual(versions);
  for (const file of ['demo.key', 'demo.password']) {
    expect(statSync(join(deployment.env.WEFT_DATA_DIR, file)).mode & 0o777).toBe(0o600);
  }
  expect(first.emails).toBe('admin@example.com, approver@example.com, viewer@example.com');

  const { run: paid } = await paste(first.refund);
  expect(await first.refunds()).toEqual([{ id: paid.output.refundId, orderId: 'A-1001', amount: 45 }]);
  const steps = await first.run(paid).steps();
  expect(steps.filter(({ mocked }) => mocked).map(({ nodeId }) => nodeId)).toEqual(['rate_risk']);

  const { run: waiting } = await paste(first.refund.replace('A-1001', 'A-1002'));
  expect(waiting.status).toBe('WAITING');
  expect(await first.server.kill()).toMatchObject({ code: 0 });

  const second = await startDemo(deployment);
  expect(second.key).toBe(first.key);
  expect(await second.liveVersions()).toEqual(versions);
  expect([second.emails, second.password]).toEqual([first.emails, first.password]);
  const approver = await second.signIn('approver');
  const { run: claim } = await paste(second.expense.replace('"amount":90', '"amount":900'));
  for (const { id } of [...waiting.pendingApprovals, ...claim.pendingApprovals]) {
    await approver.mutate('approvalDecide', { approvalId: id, approved: true });
  }
  expect(await second.run(claim).output()).toEqual({ outcome: 'approved', total: 942 });
  expect(await second.run(waiting).output()).toMatchObject({ outcome: 'refunded' });
  expect(await second.refunds()).toMatchObject([{ orderId: 'A-1002', amount: 1890 }]);
});

test("the environment's model makes the refund live, and no other tenant reaches it or the shop", async () => {
  const model = await startModelServer('low');
  onTestFinished(model.close);
  const deployment = await createDeployment();
  const first = await startDemo(deployment);
  const newPassword = 'one of my own choosing';
  await (await first.signIn('viewer')).mutate('passwordChange', { currentPassword: first.password, newPassword });
  const { members } = await first.client.query('{ members(role: "approver") { nodes { id } } }');
  await first.client.mutate('memberRemove', { memberId: members.nodes[0].id });
  await first.server.kill();
  for (const file of ['demo.key', 'demo.password']) rmSync(join(deployment.env.WEFT_DATA_DIR, file));

  const env = { OPENAI_API_KEY: 'sk-demo-sesame', OPENAI_BASE_URL: model.baseUrl, OPENAI_MODEL: 'tiny' };
  const demo = await startDemo(deployment, env);
  const { run } = await paste(demo.refund);

  expect(run).toMatchObject({ status: 'COMPLETED', output: { outcome: 'refunded' } });
  expect(await demo.run(run).read('version { version }')).toEqual({ version: { version: '1.2.0' } });
  expect(model.requests).toMatchObject([
    { headers: { authorization: 'Bearer sk-demo-sesame' }, body: { model: 'tiny' } },
  ]);
  expect(JSON.stringify(demo.server.output)).not.toContain('sesame');

  // A lost password is replaced, and what was changed stays changed.
  expect(demo.emails).toBe('admin@example.com');
  await demo.signIn('admin');
  await demo.signIn('viewer', newPassword);
  await expect(demo.signIn('approver')).rejects.toMatchObject({ code: 'SIGN_IN_FAILED' });

  const stranger = await createTenant(deployment);
  onTestFinished(stranger.close);
  await stranger.registerModel(model.model('theirs'));
  await stranger.registerTool({ name: 'theirs', http: { method: 'GET', url: `${demo.shopUrl}/refunds` } });
  for (const node of [
    { id: 'ask', type: 'llm', model: 'theirs', promptTemplate: 'Hello' },
    { id: 'call', type: 'tool', toolName: 'theirs' },
  ]) {
    const workflow = await stranger.publish(chain([node], { id: node.id }));
    expect(await workflow.start().error()).toMatchObject({ code: 'EGRESS_DENIED' });
  }
});
