import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createDeployment } from './support/deployment.js';
import { startModelServer } from './support/model-server.js';
import { createTenant } from './support/tenant.js';
import { startToolServer } from './support/tool-server.js';

const refundFlow = JSON.parse(readFileSync(new URL('../examples/order-refund.json', import.meta.url), 'utf8'));
const orders = { small: { item: 'Kettle', total: 45 }, large: { item: 'Bicycle', total: 1890 } };
const settings = { WEFT_EGRESS_ALLOW: '127.0.0.1' };

/** A real `weft serve`, on which an admin, a developer and a configurator have each done their part. */
async function publishRefunds() {
  const model = await startModelServer(({ text }) => (text.includes('Bicycle') ? { text: ['hi', 'gh'] } : 'Low'));
  const shop = await startToolServer({
    'GET /orders/:id': ({ path }) => orders[path.split('/').at(-1)],
    'POST /refunds': ({ body }) => ({ id: `refund-of-${body.orderId}` }),
  });
  onTestFinished(() => Promise.all([model.close(), shop.close()]));

  const deployment = await createDeployment();
  const server = await deployment.start(['serve'], settings);
  const admin = await createTenant(deployment);
  onTestFinished(admin.close);

  const developer = await admin.as('developer');
  await developer.registerModel(model.model('default'));
  await developer.registerTool(shop.tool('orderLookup', 'GET /orders/{orderId}'));
  await developer.registerTool(shop.tool('refundIssue', 'POST /refunds'));
  const workflow = await (await admin.as('configurator')).publish(refundFlow);
  const application = (await admin.as('runner')).workflow(workflow);
  return { deployment, server, admin, workflow, application, model, shop };
}

test('a low-risk refund is paid without a review', async () => {
  const { application, shop } = await publishRefunds();

  const run = await application.start({ orderId: 'small' });

  expect(await run.output()).toEqual({ outcome: 'refunded', refundId: 'refund-of-small' });
  expect(shop.callsTo('POST /refunds').map(({ body }) => body)).toEqual([{ orderId: 'small', amount: 45 }]);
  expect(await run.step('route')).toMatchObject({ branches: [{ taken: true, next: ['pay'] }] });
  expect(await run.step('review')).toMatchObject({ status: 'SKIPPED' });
});

test('a high-risk refund outlasts kill -9 and a newer version, and its subscriber misses nothing', async () => {
  const { deployment, server, admin, workflow, application, model, shop } = await publishRefunds();
  const run = await application.start({ orderId: 'large', refundAmount: 900 });
  const dashboard = (await admin.as('viewer')).run(run);
  const subscription = dashboard.follow();
  const seen = [];
  while (seen.at(-1)?.type !== 'RUN_WAITING') seen.push(...(await subscription.take(1)));
  expect(shop.callsTo('POST /refunds')).toEqual([]);

  await server.kill('SIGKILL');
  await deployment.start(['serve'], settings);
  const newer = JSON.parse(JSON.stringify(refundFlow).replace('"outcome":"refunded"', '"outcome":"paid back"'));
  expect(await workflow.publish(newer)).toBe('1.2.1');

  const reviewer = await admin.as('approver');
  const { approvals } = await reviewer.query('{ approvals { nodes { id title context } } }');
  expect(approvals.nodes).toMatchObject([
    { title: 'Refund order large?', context: { order: orders.large, risk: 'high' } },
  ]);
  await reviewer.mutate('approvalDecide', { approvalId: approvals.nodes[0].id, approved: true });

  expect(await run.output()).toEqual({ outcome: 'refunded', refundId: 'refund-of-large' });
  expect(await run.read('version { version }')).toEqual({ version: { version: '1.2.0' } });
  expect(shop.callsTo('POST /refunds').map(({ body }) => body)).toEqual([{ orderId: 'large', amount: 900 }]);
  expect(shop.callsTo('GET /orders/:id')).toHaveLength(1);
  expect(model.requests).toHaveLength(1);

  seen.push(...(await dashboard.events({ after: seen.at(-1).sequence })));
  expect(seen).toEqual(await dashboard.events());
  expect(seen.map(({ sequence }) => sequence)).toEqual(seen.map((_, index) => index + 1));
  expect(seen.map(({ type }) => type).filter((type) => type.startsWith('RUN_'))).toEqual([
    'RUN_STARTED',
    'RUN_WAITING',
    'RUN_RESUMED',
    'RUN_FINISHED',
  ]);
  expect(seen.flatMap(({ type, text }) => (type === 'TOKEN' ? text : [])).join('')).toBe('high');

  expect(await application.start({ orderId: 'small' }).output()).toMatchObject({ outcome: 'paid back' });
});
