import { describe, expect } from 'vitest';
import { echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const password = 'a password of some length';
const refusal = (code, path?) => ({ code, ...(path && { path }) });

const whoIs = async (client) => (await client.query('{ viewer { principal { id } } }')).viewer.principal.id;
const expectShutOut = (client) => expect(whoIs(client)).rejects.toMatchObject(refusal('UNAUTHENTICATED'));
const invite = (weft, email = 'new@example.com') =>
  weft.mutate('invitationCreate', { email, role: 'viewer' }, 'token invitation { id }');
const accept = (weft, token) => weft.withKey().mutate('invitationAccept', { token, name: 'New', password }, 'token');
const issueReset = async (weft, { memberId }) =>
  (await weft.mutate('passwordResetCreate', { memberId }, 'token')).token;
const reset = (weft, token) => weft.withKey().mutate('passwordReset', { token, newPassword: password }, 'token');
const codesOf = async (attempts) =>
  (await Promise.allSettled(attempts)).map(({ reason }) => String(reason?.code ?? 'OK')).toSorted();

async function signIn(weft, account) {
  const input = { tenant: weft.slug, email: account.email, password: account.password };
  return weft.withKey((await weft.withKey().mutate('signIn', input, 'token')).token);
}

describe('an invitation', () => {
  test('works once, even when it is sent twice at the same moment', async ({ weft }) => {
    const { token } = await invite(weft, ' New@Example.com');
    await invite(weft);

    expect(await codesOf([accept(weft, token), accept(weft, token)])).toEqual(['OK', 'TOKEN_INVALID']);
    expect(
      await weft.query('{ members { nodes { email grants { role source } } } invitations { nodes { id } } }'),
    ).toEqual({
      members: { nodes: [{ email: 'new@example.com', grants: [{ role: 'viewer', source: 'MANUAL' }] }] },
      invitations: { nodes: [] },
    });
    await expect(invite(weft)).rejects.toMatchObject(refusal('ALREADY_EXISTS', 'email'));
  });

  test('is listed until it is revoked or expires, and is no credential', async ({ server, weft }) => {
    const [revoked, expired] = [await invite(weft), await invite(weft)];
    const listed = async () =>
      (await weft.query('{ invitations { nodes { id invitedBy { name } } } }')).invitations.nodes;
    await expectShutOut(weft.withKey(expired.token));

    await weft.mutate('invitationRevoke', { invitationId: revoked.invitation.id });
    await expect(accept(weft, revoked.token)).rejects.toMatchObject(refusal('TOKEN_INVALID', 'token'));
    expect(await listed()).toEqual([{ id: expired.invitation.id, invitedBy: { name: 'First admin key' } }]);

    server.advanceClock(7 * DAY);
    await expect(accept(weft, expired.token)).rejects.toMatchObject(refusal('TOKEN_INVALID'));
    expect(await listed()).toEqual([]);
  });

  test('is not used up by bad input', async ({ weft }) => {
    const { token } = await invite(weft);
    for (const bad of [{ password: 'short' }, { password: 'x'.repeat(1025) }, { name: ' ' }, { name: 'a\0' }]) {
      const attempt = weft.withKey().mutate('invitationAccept', { token, name: 'New', password, ...bad });
      await expect(attempt).rejects.toMatchObject(refusal('INPUT_INVALID', Object.keys(bad)[0]));
    }
    for (const email of ['', 'nobody', 'a b@example.com', 'a\0@example.com', `${'a'.repeat(250)}@example.com`]) {
      await expect(invite(weft, email)).rejects.toMatchObject(refusal('INPUT_INVALID', 'email'));
    }
    await accept(weft, token);
  });
});

describe('signing in', () => {
  test('gives one answer for a wrong tenant, email or password', async ({ weft }) => {
    const { email, password: right } = await weft.member('viewer');
    const attempt = (wrong) =>
      weft.withKey().attempt('signIn', { tenant: weft.slug, email, password: right, ...wrong }, 'token');

    const expected = await attempt({ password });
    expect(expected).toMatchObject({ token: null, userErrors: [refusal('SIGN_IN_FAILED')] });
    for (const wrong of [{ email: 'nobody@example.com' }, { tenant: 'none\0' }, { password: 'x'.repeat(1e5) }]) {
      expect(await attempt(wrong)).toEqual(expected);
    }
    expect((await attempt({ email: email.toUpperCase() })).userErrors).toEqual([]);
  });

  test('is limited for each email, known or not, by a count that outlives the process', async ({ launch }) => {
    const { server, weft } = await launch({ limits: { passwordAttempts: 2 } });
    const member = await weft.member('viewer');
    for (const email of [member.email, 'nobody@example.com']) {
      const guesses = Array.from({ length: 4 }, () => signIn(weft, { email, password }));
      expect(await codesOf(guesses)).toEqual(['RATE_LIMITED', 'RATE_LIMITED', 'SIGN_IN_FAILED', 'SIGN_IN_FAILED']);
    }

    await server.restart();
    await expect(signIn(weft, member)).rejects.toMatchObject(refusal('RATE_LIMITED'));
    const change = member.mutate('passwordChange', { currentPassword: member.password, newPassword: password });
    await expect(change).rejects.toMatchObject(refusal('RATE_LIMITED'));

    server.advanceClock(15 * MINUTE);
    for (let time = 0; time < 3; time++) await signIn(weft, member);
  });

  test("one tenant's admin gains nothing of the same email in another", async ({ weft, stranger }) => {
    const here = await weft.member('admin');
    const there = await stranger.member('admin', { email: here.email });

    await expect(issueReset(stranger, here)).rejects.toMatchObject(refusal('NOT_FOUND'));
    const { token } = await reset(stranger, await issueReset(stranger, there));

    expect(await whoIs(weft.withKey(token))).toBe(there.memberId);
    await expect(signIn(weft, { email: here.email, password })).rejects.toMatchObject(refusal('SIGN_IN_FAILED'));
    expect([await whoIs(here), await whoIs(await signIn(weft, here))]).toEqual([here.memberId, here.memberId]);
  });
});

describe('a password', () => {
  test('is changed with the current one, which ends the other sessions and a pending reset', async ({ weft }) => {
    const member = await weft.member('viewer');
    const [other, pending] = [await signIn(weft, member), await issueReset(weft, member)];
    const change = (currentPassword) =>
      member.mutate('passwordChange', { currentPassword, newPassword: 'caf\u00e9 with some length' });

    await expect(change('wrong')).rejects.toMatchObject(refusal('INPUT_INVALID', 'currentPassword'));
    await change(member.password);

    await whoIs(member);
    await expectShutOut(other);
    await expect(reset(weft, pending)).rejects.toMatchObject(refusal('TOKEN_INVALID'));
    await expect(signIn(weft, member)).rejects.toMatchObject(refusal('SIGN_IN_FAILED'));
    await signIn(weft, { email: member.email, password: 'cafe\u0301 with some length' });
  });

  test('is reset by the latest token, once and in time', async ({ server, weft }) => {
    const member = await weft.member('viewer');
    const [replaced, token] = [await issueReset(weft, member), await issueReset(weft, member)];
    await whoIs(member);

    await expect(reset(weft, replaced)).rejects.toMatchObject(refusal('TOKEN_INVALID'));
    expect(await codesOf([reset(weft, token), reset(weft, token)])).toEqual(['OK', 'TOKEN_INVALID']);
    await expectShutOut(member);
    await signIn(weft, { email: member.email, password });

    const late = await issueReset(weft, member);
    server.advanceClock(DAY);
    await expect(reset(weft, late)).rejects.toMatchObject(refusal('TOKEN_INVALID'));
  });

  test('is not given to a member of the provider', async ({ server, weft }) => {
    const member = await weft.member('viewer');
    await server.inspect((tx) =>
      tx.member.update({ where: { id: member.memberId }, data: { passwordHash: null, oidcSubject: 'subject' } }),
    );

    await expect(issueReset(weft, member)).rejects.toMatchObject(refusal('INPUT_INVALID', 'memberId'));
    await expect(signIn(weft, { ...member, password: '' })).rejects.toMatchObject(refusal('SIGN_IN_FAILED'));
  });

  test('is neither stored nor logged, and nor is a token', async ({ server, weft }) => {
    const member = await weft.member('viewer');
    const secrets = [member.password, member.key, await issueReset(weft, member), (await invite(weft)).token];

    const stored = await server.inspect(async (tx) => [
      [await tx.member.findMany(), await tx.session.findMany()],
      [await tx.invitation.findMany(), await tx.passwordReset.findMany()],
      (await tx.auditEntry.findMany()).map(({ details }) => Buffer.from(details).toString()),
    ]);
    for (const secret of secrets) expect(JSON.stringify([stored, server.logs])).not.toContain(secret);
  });
});

describe('a session', () => {
  test('is listed and ended by its member, and by no other', async ({ weft }) => {
    const [member, rival] = [await weft.member('runner'), await weft.member('developer')];
    const [second, third, fourth] = [
      await signIn(weft, member),
      await signIn(weft, member),
      await signIn(weft, member),
    ];
    const sessionsOf = async (client) => (await client.query('{ sessions { nodes { id current } } }')).sessions.nodes;

    const own = await sessionsOf(member);
    expect(own.map(({ current }) => current)).toEqual([false, false, false, true]);
    expect(await sessionsOf(weft)).toHaveLength(5);
    await expect(rival.mutate('sessionRevoke', { sessionId: own[0].id })).rejects.toMatchObject(refusal('NOT_FOUND'));

    await member.mutate('sessionRevoke', { sessionId: own[0].id });
    await third.mutate('signOut', {});
    for (const ended of [fourth, third]) await expectShutOut(ended);
    await second.mutate('signOut', { everywhere: true });
    await expectShutOut(member);
    await whoIs(rival);
  });

  test('expires, and is then swept with all else that has', async ({ server, weft }) => {
    const member = await weft.member('viewer');
    await Promise.allSettled([invite(weft), issueReset(weft, member), signIn(weft, { ...member, password })]);
    const where = { tenantId: weft.tenantId };
    async function sweep() {
      await server.runChore('expired-credentials');
      const tables = ['session', 'invitation', 'passwordReset', 'passwordTally'];
      return server.inspect((tx) => Promise.all(tables.map((table) => tx[table].count({ where }))));
    }
    expect(await sweep()).toEqual([1, 1, 1, 1]);

    server.advanceClock(DAY);
    await expectShutOut(member);
    expect((await weft.query('{ sessions { nodes { id } } }')).sessions.nodes).toEqual([]);
    expect(await sweep()).toEqual([0, 1, 0, 0]);
    server.advanceClock(6 * DAY);
    expect(await sweep()).toEqual([0, 0, 0, 0]);
  });
});

test('a removed member is shut out and keeps their name, and a namesake inherits nothing', async ({ weft }) => {
  const member = await weft.member('configurator', { name: 'Leaver' });
  const workflow = await member.publish(echoFlow());
  const run = await workflow.start();

  await weft.mutate('memberRemove', { memberId: member.memberId });

  await expectShutOut(member);
  await expect(signIn(weft, member)).rejects.toMatchObject(refusal('SIGN_IN_FAILED'));
  const leaver = { id: member.memberId, kind: 'MEMBER', name: 'Leaver' };
  expect(await weft.run(run).read('startedBy { id kind name } version { publishedBy { id kind name } }')).toEqual({
    startedBy: leaver,
    version: { publishedBy: leaver },
  });
  expect(await (await weft.member('runner', { email: member.email })).run(run).read()).toBeNull();
});

test('members are found by text, role and workspace, and only in their tenant', async ({ weft, stranger }) => {
  const second = await weft.createWorkspace('Second');
  await weft.member('viewer', { name: 'Wide', email: 'w_1@example.com' });
  await weft.member('runner', { name: 'Local', email: 'wx1@example.com', workspaceId: second });
  await weft.mutate('memberRemove', { memberId: (await weft.member('viewer', { name: 'Gone' })).memberId });
  const find = async (filter, client = weft) =>
    (await client.query(`{ members(${filter}) { nodes { name } } }`)).members.nodes.map(({ name }) => name);

  expect(await find('first: 9')).toEqual(['Local', 'Wide']);
  expect(await find('first: 9', stranger)).toEqual([]);
  expect(await find('search: "W_1"')).toEqual(['Wide']);
  expect(await find('role: "runner"')).toEqual(['Local']);
  expect(await find(`workspaceId: "${weft.workspaceId}"`)).toEqual(['Wide']);
  expect(await find('removed: true')).toEqual(['Gone']);

  const grantsOfLocal = async (client) =>
    (await client.query('{ members(search: "local") { nodes { grants { workspace { name } } } } }')).members.nodes[0]
      .grants;
  expect(await grantsOfLocal(weft)).toEqual([{ workspace: { name: 'Second' } }]);
  expect(await grantsOfLocal(await weft.as('admin', { workspaceId: weft.workspaceId }))).toEqual([]);
});

test('deleting a tenant stops its sessions, passwords and tokens', async ({ weft }) => {
  const member = await weft.member('admin');
  const [invitation, token] = [await invite(weft), await issueReset(weft, member)];

  await weft.operator.mutate('tenantDelete', { tenantId: weft.tenantId, slug: weft.slug });

  await expectShutOut(member);
  expect(await codesOf([signIn(weft, member), accept(weft, invitation.token), reset(weft, token)])).toEqual([
    'SIGN_IN_FAILED',
    'TOKEN_INVALID',
    'TOKEN_INVALID',
  ]);
});
