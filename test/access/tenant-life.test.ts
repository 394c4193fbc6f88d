import { expect } from 'vitest';
import { approvalFlow } from '../support/flows.js';
import { outcomeOf, postRun, readEvents } from '../support/http-trigger.js';
import { test } from '../support/weft.js';

test("a tenant's life, from its first invitation to its deletion", async ({ weft }) => {
  const { operator, tenantId, slug, workspaceId } = weft;
  const admin = await weft.member('admin');
  const ir = approvalFlow();
  const run = await (await admin.publish(ir)).start().untilWaiting();

  const { memberId, email, password } = await weft.member('approver');
  const signIn = () => weft.withKey().mutate('signIn', { tenant: slug, email, password }, 'token');
  const member = weft.withKey((await signIn()).token);
  const follow = () => member.send(`/v1/runs/${run.id}/events`, { headers: { 'last-event-id': '1000' } });
  expect(await outcomeOf(follow())).toBe('403 FORBIDDEN');

  await admin.mutate('roleCreate', { name: 'auditor', permissions: ['runs.read', 'audit.read'] });
  const { grant } = await admin.mutate('grantCreate', { memberId, role: 'auditor', workspaceId }, 'grant { id }');
  const stream = await follow();
  await admin.mutate('grantRevoke', { grantId: grant.id });
  expect(await readEvents(stream)).toMatchObject([{ data: { errors: [{ extensions: { code: 'FORBIDDEN' } }] } }]);

  const { auditLog } = await admin.query(
    `{ auditLog(workspaceId: "${workspaceId}", first: 2) { nodes { action actor { id } targetId details } } }`,
  );
  const entry = { actor: { id: admin.memberId }, targetId: memberId, details: { role: 'auditor', workspaceId } };
  expect(auditLog.nodes).toEqual([
    { ...entry, action: 'member.roleRevoked' },
    { ...entry, action: 'member.roleGranted' },
  ]);

  await operator.mutate('tenantSuspend', { tenantId });
  expect(await outcomeOf(postRun(admin, weft, ir.id))).toBe('403 TENANT_SUSPENDED');
  await signIn();

  await operator.mutate('tenantDelete', { tenantId, slug });
  await expect(admin.query('{ viewer { permissions } }')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect(signIn()).rejects.toMatchObject({ code: 'SIGN_IN_FAILED' });
});
