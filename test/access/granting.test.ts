import { describe, expect } from 'vitest';
import { authenticate } from '../../src/access/credentials.js';
import { createContext } from '../../src/features/context.js';
import { createApiKey } from '../../src/features/keys/keys.js';
import { echoFlow } from '../support/flows.js';
import { testWith } from '../support/weft.js';

const test = testWith({ limits: { customRoles: 3 } });

const HOUR = 3_600_000;
const FORBIDDEN = { code: 'FORBIDDEN' };
const LAST_ADMIN = { code: 'LAST_ADMIN' };
const managing = ['keys.manage', 'members.manage', 'roles.grant', 'roles.manage'];
const password = 'a password of some length';

const createRole = async (weft, name, permissions) =>
  (await weft.mutate('roleCreate', { name, permissions }, 'role { id }')).role.id;
const viewerOf = async (client, selection) => (await client.query(`{ viewer { ${selection} } }`)).viewer;
const keyIdOf = async (client) => (await viewerOf(client, 'principal { id }')).principal.id;
const grantIdOf = async (member) => (await viewerOf(member, 'member { grants { id } }')).member.grants[0].id;
const inAnHour = (server) => new Date(server.services.clock.now().getTime() + HOUR).toISOString();

describe('a custom role', () => {
  test('gives its permissions, as they now are, in its own tenant', async ({ weft, stranger }) => {
    const workflow = await weft.publish(echoFlow());
    const roleId = await createRole(weft, 'clerk', ['runs.read', 'settings.manage', 'runs.read']);
    await createRole(stranger, 'clerk', ['keys.manage']);
    const [member, key] = [await weft.member('clerk'), await weft.as('clerk', { workspaceId: weft.workspaceId })];

    expect(await viewerOf(member, 'permissions')).toEqual({ permissions: ['runs.read', 'settings.manage'] });
    expect(await viewerOf(key, 'permissions')).toEqual({ permissions: ['runs.read'] });
    await expect(member.workflow(workflow).start()).rejects.toMatchObject(FORBIDDEN);

    await weft.mutate('roleUpdate', { roleId, permissions: ['runs.start'] });
    for (const caller of [member, key]) await caller.workflow(workflow).start();
    const { roles, permissions } = await weft.query('{ roles { id name permissions } permissions { name } }');
    expect(roles.filter(({ id }) => id)).toEqual([{ id: roleId, name: 'clerk', permissions: ['runs.start'] }]);
    expect(roles[0]).toEqual({ id: null, name: 'admin', permissions: permissions.map(({ name }) => name) });
  });

  test("cannot take a name that is taken, or the operator's permissions", async ({ weft }) => {
    await createRole(weft, 'clerk', []);
    for (const [name, permissions, code, path] of [
      ['admin', [], 'ALREADY_EXISTS', 'name'],
      ['clerk', [], 'ALREADY_EXISTS', 'name'],
      ['Admin ', [], 'INPUT_INVALID', 'name'],
      ['root', ['runs.read', 'tenants.manage'], 'INPUT_INVALID', 'permissions.1'],
      ['root', ['constructor'], 'INPUT_INVALID', 'permissions.0'],
    ]) {
      await expect(createRole(weft, name, permissions)).rejects.toMatchObject({ code, path });
    }
  });

  test('is refused past the limit', async ({ weft }) => {
    for (const name of ['a', 'b', 'c']) await createRole(weft, name, []);
    await expect(createRole(weft, 'd', [])).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  test('is deleted only once nothing has it', async ({ weft }) => {
    const roleId = await createRole(weft, 'clerk', ['runs.read']);
    const [member, key] = [await weft.member('clerk'), await weft.as('clerk')];
    const { invitation } = await weft.mutate(
      'invitationCreate',
      { email: 'a@example.com', role: 'clerk' },
      'invitation { id }',
    );
    await expect(weft.mutate('roleDelete', { roleId })).rejects.toThrow('members (1), keys (1), invitations (1)');

    await weft.mutate('grantRevoke', { grantId: await grantIdOf(member) });
    await weft.mutate('apiKeyRevoke', { apiKeyId: key.keyId });
    await weft.mutate('invitationRevoke', { invitationId: invitation.id });
    await weft.mutate('roleDelete', { roleId });

    await expect(weft.as('clerk')).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'role' });
    expect(await viewerOf(member, 'permissions')).toEqual({ permissions: [] });
  });
});

describe('nobody gains or takes away what they do not hold', () => {
  test('by any operation', async ({ weft }) => {
    const own = await createRole(weft, 'manager', [...managing, 'runs.start']);
    const wider = await createRole(weft, 'wider', ['runs.read']);
    const manager = await weft.member('manager');
    const strong = await weft.member('viewer', { workspaceId: weft.workspaceId });
    const { invitation } = await weft.mutate(
      'invitationCreate',
      { email: 'a@example.com', role: 'viewer' },
      'invitation { id }',
    );
    const [session] = (await strong.query('{ sessions { nodes { id } } }')).sessions.nodes;

    for (const [name, input] of [
      ['apiKeyCreate', { name: 'Key', role: 'wider' }],
      ['apiKeyRevoke', { apiKeyId: (await weft.as('viewer')).keyId }],
      ['invitationCreate', { email: 'b@example.com', role: 'viewer' }],
      ['invitationRevoke', { invitationId: invitation.id }],
      ['grantCreate', { memberId: manager.memberId, role: 'admin', workspaceId: weft.workspaceId }],
      ['grantRevoke', { grantId: await grantIdOf(strong) }],
      ['roleCreate', { name: 'more', permissions: ['runs.read'] }],
      ['roleUpdate', { roleId: own, permissions: [...managing, 'runs.read'] }],
      ['roleUpdate', { roleId: wider, permissions: [] }],
      ['roleDelete', { roleId: wider }],
      ['passwordResetCreate', { memberId: strong.memberId }],
      ['sessionRevoke', { sessionId: session.id }],
      ['memberRemove', { memberId: strong.memberId }],
    ]) {
      await expect(manager.mutate(name, input)).rejects.toThrow(/^FORBIDDEN: You cannot .* you do not hold/);
    }
    await manager.mutate('grantCreate', { memberId: strong.memberId, role: 'runner' });
  });

  test('by spreading what they hold in one workspace', async ({ weft }) => {
    await createRole(weft, 'manager', managing);
    const manager = await weft.member('manager');
    const { memberId } = manager;
    await weft.mutate('grantCreate', { memberId, role: 'viewer', workspaceId: weft.workspaceId });
    const second = await weft.createWorkspace('Second');

    for (const workspaceId of [null, second]) {
      await expect(manager.mutate('grantCreate', { memberId, role: 'viewer', workspaceId })).rejects.toMatchObject(
        FORBIDDEN,
      );
    }
    await expect(createRole(manager, 'reader', ['runs.read'])).rejects.toMatchObject(FORBIDDEN);
    expect(await manager.query('{ viewer { tenantPermissions } workspaces { nodes { permissions } } }')).toEqual({
      viewer: { tenantPermissions: managing },
      workspaces: { nodes: [{ permissions: managing }, { permissions: [...managing, 'runs.read', 'workflows.read'] }] },
    });
  });

  test('by keeping a token until it opens more than they hold', async ({ weft }) => {
    await createRole(weft, 'manager', managing);
    const roleId = await createRole(weft, 'clerk', []);
    const [manager, { memberId }] = [await weft.as('manager'), await weft.member('clerk')];
    const invitation = await manager.mutate('invitationCreate', { email: 'a@example.com', role: 'clerk' }, 'token');
    const reset = await manager.mutate('passwordResetCreate', { memberId }, 'token');

    await weft.mutate('roleUpdate', { roleId, permissions: ['runs.read'] });

    const invalid = { code: 'TOKEN_INVALID' };
    await expect(manager.mutate('invitationAccept', { ...invitation, name: 'A', password })).rejects.toMatchObject(
      invalid,
    );
    await expect(manager.mutate('passwordReset', { ...reset, newPassword: password })).rejects.toMatchObject(invalid);
  });
});

describe('a caller who is shut out during a request', () => {
  test('gets none of its later mutations', async ({ launch }) => {
    const { server, weft } = await launch({ worker: false });
    const workflow = await weft.publish(echoFlow());
    const leaver = await weft.member('admin');
    const answer = leaver.request(`mutation {
      runStart(input: { workflowId: "${workflow.id}", input: {}, waitMs: 600000 }) { run { id } }
      workspaceCreate(input: { name: "Late" }) { workspace { id } } }`);
    await server.untilListeners(leaver.memberId, 1);

    await weft.mutate('memberRemove', { memberId: leaver.memberId });

    expect((await answer).errors).toMatchObject([
      { path: ['workspaceCreate'], extensions: { code: 'UNAUTHENTICATED' } },
    ]);
    expect((await weft.query('{ workspaces { nodes { name } } }')).workspaces.nodes).toEqual([{ name: 'Main' }]);
  });

  test('gives nobody access', async ({ server, weft }) => {
    const leaver = await weft.as('admin');
    const admitted = createContext(server.services, await authenticate(server.services, `Bearer ${leaver.key}`));

    await weft.mutate('apiKeyRevoke', { apiKeyId: leaver.keyId });

    await expect(createApiKey(admitted, { name: 'Late', role: 'admin' })).rejects.toMatchObject({
      code: 'UNAUTHENTICATED',
    });
  });
});

describe('the last admin', () => {
  test('is not a key that expires, or that holds in one workspace', async ({ server, weft }) => {
    await weft.as('admin', { expiresAt: inAnHour(server) });
    await weft.as('admin', { workspaceId: weft.workspaceId });
    const apiKeyId = await keyIdOf(weft);
    await expect(weft.mutate('apiKeyRevoke', { apiKeyId })).rejects.toMatchObject(LAST_ADMIN);

    await weft.as('admin');
    await weft.mutate('apiKeyRevoke', { apiKeyId });
  });

  test('member gives way to a key only when that key asks', async ({ weft }) => {
    const admin = await weft.member('admin');
    await expect(admin.mutate('memberRemove', { memberId: admin.memberId })).rejects.toMatchObject(LAST_ADMIN);
    await expect(admin.mutate('grantRevoke', { grantId: await grantIdOf(admin) })).rejects.toMatchObject(LAST_ADMIN);

    await weft.mutate('memberRemove', { memberId: admin.memberId });
  });

  test('stays when all the admins leave at once', async ({ server, weft }) => {
    const admins = [await weft.member('admin'), await weft.member('admin'), await weft.member('admin')];
    const grantId = await grantIdOf(admins[2]);
    await weft.mutate('apiKeyRevoke', { apiKeyId: await keyIdOf(weft) });

    const outcomes = await Promise.all([
      ...admins.slice(0, 2).map((admin) => admin.attempt('memberRemove', { memberId: admin.memberId })),
      admins[2].attempt('grantRevoke', { grantId }),
    ]);

    expect(outcomes.flatMap(({ userErrors }) => userErrors)).toMatchObject([LAST_ADMIN]);
    expect(await server.inspect((tx) => tx.memberGrant.count({ where: { tenantId: weft.tenantId } }))).toBe(1);
  });
});

describe('a key', () => {
  test('stops at its expiry, which must be ahead', async ({ server, weft }) => {
    const expiresAt = inAnHour(server);
    const key = await weft.as('viewer', { expiresAt });
    const listed = async (filter) => (await weft.query(`{ apiKeys(${filter}) { nodes { id } } }`)).apiKeys.nodes;
    expect(await viewerOf(key, 'expiresAt member { id }')).toEqual({ expiresAt, member: null });
    expect(await listed('working: false')).toEqual([]);

    server.advanceClock(HOUR);

    await expect(keyIdOf(key)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect(await listed('working: false')).toEqual([{ id: key.keyId }]);
    expect(await listed('working: true')).toEqual([{ id: await keyIdOf(weft) }]);
    expect(await listed(`createdBy: "${await keyIdOf(weft)}"`)).toEqual([{ id: key.keyId }]);
    await expect(weft.as('viewer', { expiresAt })).rejects.toMatchObject({ code: 'INPUT_INVALID', path: 'expiresAt' });
    await expect(weft.as('viewer', { expiresAt: 'soon' })).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  });

  test('has its use noted once a minute', async ({ server, weft }) => {
    const key = await weft.as('viewer');
    const lastUse = async () =>
      (await weft.query('{ apiKeys(role: "viewer") { nodes { lastUsedAt } } }')).apiKeys.nodes[0].lastUsedAt;
    expect(await lastUse()).toBeNull();

    await keyIdOf(key);
    const first = await lastUse();
    await keyIdOf(key);
    expect(await lastUse()).toBe(first);

    server.advanceClock(60_000);
    await keyIdOf(key);
    expect(Date.parse(await lastUse()) - Date.parse(first)).toBeGreaterThanOrEqual(60_000);
  });
});

test('authenticating is one query, whatever the credential holds', async ({ launch }) => {
  const { server, weft } = await launch({ worker: false });
  await createRole(weft, 'clerk', ['runs.read']);
  const member = await weft.member('clerk');
  await weft.mutate('grantCreate', { memberId: member.memberId, role: 'runner', workspaceId: weft.workspaceId });
  const oneQuery = await server.countQueries(() => server.inspect((tx) => tx.$queryRaw`SELECT 1`));

  for (const { key } of [member, await weft.as('clerk')]) {
    expect(await server.countQueries(() => authenticate(server.services, `Bearer ${key}`))).toBe(oneQuery);
  }
});

describe('a subscription', () => {
  /** Resolves once a change has come through it, so its opening check is behind it. */
  async function watch(server, weft, caller) {
    const changes = caller.subscribe(`subscription { workspaceRuns(workspaceId: "${weft.workspaceId}") { id } }`);
    await server.untilListeners(weft.workspaceId, 1);
    const workflow = await weft.publish(echoFlow());
    await workflow.start().untilFinished();
    await changes.take(1);
    return { changes, workflow };
  }

  const losses = {
    'its session signs out': ['UNAUTHENTICATED', ({ member }) => member.mutate('signOut', {})],
    'its session expires': ['UNAUTHENTICATED', ({ server }) => server.advanceClock(24 * HOUR)],
    'its member is removed': [
      'UNAUTHENTICATED',
      ({ weft, member }) => weft.mutate('memberRemove', { memberId: member.memberId }),
    ],
    'its grant is revoked': [
      'FORBIDDEN',
      async ({ weft, member }) => weft.mutate('grantRevoke', { grantId: await grantIdOf(member) }),
    ],
    'its role is narrowed': [
      'FORBIDDEN',
      ({ weft, roleId }) => weft.mutate('roleUpdate', { roleId, permissions: ['runs.start'] }),
    ],
  };

  test.for(Object.keys(losses))('ends within 5 seconds when %s', async (loss, { server, weft }) => {
    const [code, cause] = losses[loss];
    const roleId = await createRole(weft, 'clerk', ['runs.read']);
    const member = await weft.member('clerk');
    const { changes } = await watch(server, weft, member);

    await cause({ server, weft, member, roleId });
    const since = performance.now();

    await expect(changes.take()).rejects.toMatchObject({ code });
    expect(performance.now() - since).toBeLessThan(5000);
    await server.untilListeners(member.memberId, 0);
  });

  test('outlasts a widening of its role, and ends with its key', async ({ server, weft }) => {
    const roleId = await createRole(weft, 'clerk', ['runs.read']);
    const { changes, workflow } = await watch(server, weft, await weft.as('clerk', { expiresAt: inAnHour(server) }));

    await weft.mutate('roleUpdate', { roleId, permissions: ['runs.read', 'runs.start'] });
    const run = await workflow.start();
    for (let seen; seen?.id !== run.id;) [seen] = await changes.take(1);

    server.advanceClock(HOUR);
    await expect(changes.take()).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });
});
