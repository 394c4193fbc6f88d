import { describe, expect, onTestFinished } from 'vitest';
import { startLoopback } from '../support/loopback.js';
import { blocksOf } from '../support/manual.js';
import { startProvider } from '../support/oidc-provider.js';
import { test } from '../support/weft.js';

const person = (name, claims = {}) => ({
  sub: name,
  email: `${name}@example.com`,
  email_verified: true,
  groups: ['staff'],
  ...claims,
});
const mappings = [
  { group: 'staff', role: 'viewer' },
  { group: 'it', role: 'admin' },
];
const refusal = (code, words = '') => ({ code, message: expect.stringContaining(words) });
const finish = (weft, input) => weft.withKey().mutate('oidcFinish', input, 'token');

async function whoIs(client) {
  const { viewer } = await client.query('{ viewer { tenant { id } member { id email grants { role } } } }');
  const { id, email, grants } = viewer.member;
  return { id, email, tenantId: viewer.tenant.id, roles: grants.map(({ role }) => role).toSorted() };
}

async function connect(weft, changes = {}) {
  const provider = await startProvider();
  const set = (more = {}) =>
    weft.mutate('oidcProviderSet', provider.settingsFor(weft, { mappings, ...changes, ...more }), 'provider { id }');
  const { id } = (await set()).provider;
  async function signIn(claims) {
    provider.claims = claims;
    const client = weft.withKey((await finish(weft, await provider.authorize(weft))).token);
    return { ...client, ...(await whoIs(client)) };
  }
  return { provider, id, set, signIn };
}

test('the examples set a provider and sign in, across a restart, and the secret goes nowhere else', async ({
  server,
  weft,
}) => {
  const [set, start, end, ...untested] = blocksOf('docs/single-sign-on.md', 'graphql');
  const provider = await startProvider();
  provider.claims = person('a', { email: 'A@Example.com', groups: ['support', 'other'] });
  let sent;
  provider.service.on('beforeResponse', (_response, request) => (sent = request));

  await weft.query(set, { ...provider.settingsFor(weft), workspaceId: weft.workspaceId });
  const { url, ticket } = (await weft.withKey().query(start, { tenant: weft.slug })).oidcStart;
  await server.restart();
  const { oidcFinish } = await weft.withKey().query(end, { ticket, callbackUrl: await provider.visit(url) });

  expect(await whoIs(weft.withKey(oidcFinish.token))).toMatchObject({ email: 'a@example.com', roles: ['approver'] });
  expect([sent.headers.authorization, sent.body.code_verifier]).toEqual([
    `Basic ${btoa('weft:quokka')}`,
    expect.any(String),
  ]);
  const { oidcProvider } = await weft.query('{ oidcProvider { hasClientSecret mappings { workspace { name } } } }');
  expect(oidcProvider).toEqual({
    hasClientSecret: true,
    mappings: [{ workspace: null }, { workspace: { name: 'Main' } }],
  });
  const where = { tenantId: weft.tenantId };
  const entries = await server.inspect((tx) => tx.auditEntry.findMany({ where, orderBy: { id: 'asc' } }));
  const { sealedSecret } = await server.inspect((tx) => tx.oidcProvider.findFirst({ where }));
  expect(entries.slice(-4).map(({ action }) => action)).toEqual([
    'oidcProvider.set',
    'member.joined',
    'member.roleGranted',
    'member.signedIn',
  ]);
  const stored = Buffer.concat([sealedSecret, ...entries.map(({ details }) => details)]);
  expect(`${stored.toString()}${server.logs.join('')}`).not.toContain('quokka');
  expect(untested).toEqual([]);
});

describe('roles', () => {
  test('follow the groups at each sign-in, and a subscription ends with its role', async ({ server, weft }) => {
    const { signIn } = await connect(weft);
    const first = await signIn(person('a', { groups: ['staff', 'it'] }));
    const runs = first.subscribe(`subscription { workspaceRuns(workspaceId: "${weft.workspaceId}") { id } }`);
    const ended = runs.take().catch(({ code }) => code);
    await server.untilListeners(weft.workspaceId, 1);

    const second = await signIn(person('a', { email: 'renamed@example.com', groups: 'staff' }));

    expect([first.roles, second.roles, second.id]).toEqual([['admin', 'viewer'], ['viewer'], first.id]);
    expect(await ended).toBe('FORBIDDEN');
    await expect(signIn(person('b', { groups: ['other'] }))).rejects.toMatchObject(refusal('SIGN_IN_FAILED', 'groups'));
  });

  test('may come from userinfo, under a nested claim', async ({ weft }) => {
    const { provider, signIn } = await connect(weft, { groupsClaim: 'realm.roles', clientSecret: null });
    provider.service.on('beforeUserinfo', ({ body }) => Object.assign(body, person('a'), { realm: { roles: ['it'] } }));

    expect(await signIn({ sub: 'a' })).toMatchObject({ email: 'a@example.com', roles: ['admin'] });
  });

  test('go at once with their mapping, and a mapped role cannot be deleted', async ({ weft }) => {
    const { role } = await weft.mutate('roleCreate', { name: 'reader', permissions: ['runs.read'] }, 'role { id }');
    const { set, signIn } = await connect(weft, { mappings: [...mappings, { group: 'x', role: 'reader' }] });
    const member = await signIn(person('a', { groups: ['staff', 'it'] }));
    await expect(weft.mutate('roleDelete', { roleId: role.id })).rejects.toMatchObject({ code: 'IN_USE' });

    await set({ mappings: mappings.slice(0, 1), clientSecret: undefined });

    expect((await whoIs(member)).roles).toEqual(['viewer']);
    expect(await weft.query('{ oidcProvider { hasClientSecret } }')).toEqual({
      oidcProvider: { hasClientSecret: true },
    });
  });

  test('never include the last admin, who also keeps a password', async ({ weft }) => {
    const { signIn } = await connect(weft);
    const admin = await weft.member('admin', { email: 'a@example.com' });
    const byGroup = await signIn(person('b', { groups: ['it'] }));

    expect(await signIn(person('a', { groups: [] }))).toMatchObject({ id: admin.memberId, roles: ['admin'] });
    await expect(byGroup.mutate('memberRemove', { memberId: admin.memberId })).rejects.toMatchObject({
      code: 'LAST_ADMIN',
    });
    await weft.withKey().mutate('signIn', { tenant: weft.slug, email: admin.email, password: admin.password });
  });
});

describe('a member', () => {
  test('is linked only by a verified email, once, and what their inviter may know stops working', async ({ weft }) => {
    const { provider, signIn } = await connect(weft);
    const member = await weft.member('runner', { email: 'a@example.com' });
    provider.service.on('beforeUserinfo', ({ body }) => Object.assign(body, { email_verified: true }));
    for (const email_verified of [false, 'false', undefined]) {
      await expect(signIn(person('a', { email_verified }))).rejects.toMatchObject(
        refusal('SIGN_IN_FAILED', 'verified'),
      );
    }

    expect(await signIn(person('a'))).toMatchObject({ id: member.memberId, roles: ['runner', 'viewer'] });

    await expect(whoIs(member)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    const byPassword = { tenant: weft.slug, email: member.email, password: member.password };
    await expect(weft.withKey().mutate('signIn', byPassword)).rejects.toMatchObject({ code: 'SIGN_IN_FAILED' });
    await expect(signIn(person('a', { sub: 'other' }))).rejects.toMatchObject(
      refusal('SIGN_IN_FAILED', 'another account'),
    );
  });

  test('who was removed returns only by invitation', async ({ weft }) => {
    const { signIn } = await connect(weft);
    await weft.mutate('memberRemove', { memberId: (await signIn(person('a'))).id });

    for (const claims of [{}, { sub: 'new' }, { email: 'new@example.com' }]) {
      await expect(signIn(person('a', claims))).rejects.toMatchObject(refusal('SIGN_IN_FAILED', 'removed'));
    }
    const { memberId } = await weft.member('runner', { email: 'a@example.com' });
    expect((await signIn(person('a'))).id).toBe(memberId);
  });

  test("is not taken over by the next issuer's subject, and keeps nothing of a deleted provider", async ({ weft }) => {
    const old = await connect(weft);
    const before = await old.signIn(person('a', { groups: ['it'] }));
    const begun = await old.provider.authorize(weft);
    await expect(connect(weft, { clientSecret: undefined })).rejects.toMatchObject({ path: 'clientSecret' });
    const next = await connect(weft);

    await expect(finish(weft, begun)).rejects.toMatchObject({ code: 'TOKEN_INVALID' });
    await expect(whoIs(before)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    expect((await next.signIn(person('b', { sub: 'a' }))).id).not.toBe(before.id);
    const after = await next.signIn(person('a', { sub: 'new' }));
    expect(after).toMatchObject({ id: before.id, roles: ['viewer'] });

    await weft.mutate('oidcProviderDelete', { providerId: next.id });
    await expect(whoIs(after)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
    await expect(next.signIn(person('a'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await weft.mutate('passwordResetCreate', { memberId: after.id });
  });
});

describe('a sign-in', () => {
  test("opens only the provider's own tenant, and takes no code meant for another", async ({ weft, stranger }) => {
    const [ours, theirs] = [await connect(weft), await connect(stranger)];
    const admin = await ours.signIn(person('a', { groups: ['it'] }));

    const other = await theirs.signIn(person('a'));
    expect(other).toMatchObject({ tenantId: stranger.tenantId, roles: ['viewer'] });
    expect(other.id).not.toBe(admin.id);

    const { url, ticket } = await stranger.withKey().mutate('oidcStart', { tenant: stranger.slug }, 'url ticket');
    const { redirectUri } = ours.provider.settingsFor(weft);
    const forwarded = url.replace(theirs.provider.issuer, ours.provider.issuer).replace(stranger.slug, weft.slug);
    const callbackUrl = await ours.provider.visit(forwarded);
    await expect(finish(stranger, { ticket, callbackUrl })).rejects.toMatchObject({ path: 'callbackUrl' });
    await expect(theirs.set({ redirectUri })).rejects.toMatchObject({ path: 'redirectUri' });
  });

  test('needs the ticket of its own browser, in time, and gives one session', async ({ server, weft }) => {
    const { provider } = await connect(weft);
    provider.claims = person('a');
    const [mine, other] = [await provider.authorize(weft), await provider.authorize(weft)];
    for (const ticket of [other.ticket, mine.ticket.slice(0, -4), '']) {
      await expect(finish(weft, { ...mine, ticket })).rejects.toMatchObject({ code: 'TOKEN_INVALID' });
    }

    const { url, ticket } = await weft.withKey().mutate('oidcStart', { tenant: weft.slug }, 'url ticket');
    const codes = [await provider.visit(url), await provider.visit(url), await provider.visit(url)];
    const outcomes = await Promise.all(
      codes.map((callbackUrl) =>
        finish(weft, { ticket, callbackUrl }).then(
          () => 'OK',
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes.toSorted((a, b) => a.localeCompare(b))).toEqual(['OK', 'TOKEN_INVALID', 'TOKEN_INVALID']);

    server.advanceClock(10 * 60_000);
    await expect(finish(weft, mine)).rejects.toMatchObject({ code: 'TOKEN_INVALID' });
  });

  test('fails on a token that is not for it or not signed, and on a refusal, which it explains', async ({ weft }) => {
    const { provider, signIn } = await connect(weft);
    for (const claims of [{ nonce: 'other' }, { aud: 'other' }, { iss: 'https://other.example' }, { exp: 1 }]) {
      await expect(signIn(person('a', claims))).rejects.toMatchObject(
        refusal('PROVIDER_FAILED', Object.keys(claims)[0]),
      );
    }
    provider.service.once(
      'beforeResponse',
      ({ body }) => (body.id_token = body.id_token.replace(/[^.]+$/, body.access_token.split('.')[2])),
    );
    await expect(signIn(person('a'))).rejects.toMatchObject(refusal('PROVIDER_FAILED', 'signature'));

    const body = { error: 'invalid_client', error_description: 'quokka is wrong' };
    provider.service.once('beforeResponse', (response) => Object.assign(response, { statusCode: 401, body }));
    await expect(signIn(person('a'))).rejects.toThrow(/: The provider answered with status 401 \(invalid_client\)\.$/);

    provider.service.once('beforeAuthorizeRedirect', ({ url }) => url.searchParams.set('error', 'access_denied'));
    await expect(signIn(person('a'))).rejects.toMatchObject(refusal('PROVIDER_FAILED', 'access_denied'));
  });
});

describe('setting a provider', () => {
  test('needs everything that an admin holds', async ({ weft }) => {
    const { provider, id } = await connect(weft);
    const { permissions } = (await weft.query('{ viewer { permissions } }')).viewer;
    await weft.mutate('roleCreate', {
      name: 'nearly',
      permissions: permissions.filter((name) => name !== 'runs.cancel'),
    });
    const nearly = await weft.as('nearly');

    await expect(nearly.mutate('oidcProviderSet', provider.settingsFor(weft))).rejects.toMatchObject(
      refusal('FORBIDDEN', 'runs.cancel'),
    );
    await expect(nearly.mutate('oidcProviderDelete', { providerId: id })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  });

  test('refuses bad settings by name', async ({ weft, stranger }) => {
    const { provider, set } = await connect(weft);
    const cases = [
      ['issuer', { issuer: `${provider.issuer}/.well-known/openid-configuration` }],
      ['issuer', { issuer: `${provider.issuer}/elsewhere` }],
      ['issuer', { issuer: 'not a URL' }],
      ['redirectUri', { redirectUri: `http://console.example/${weft.slug}` }],
      ['redirectUri', { redirectUri: `https://console.example/${weft.slug}?a` }],
      ['clientId', { clientId: '\0' }],
      ['clientSecret', { clientSecret: '' }],
      ['scopes', { scopes: ['two words'] }],
      ['mappings', { mappings: Array(501).fill(mappings[0]) }],
      ['mappings.0.role', { mappings: [{ group: 'a', role: 'operator' }] }],
      ['mappings.0.workspaceId', { mappings: [{ ...mappings[0], workspaceId: stranger.workspaceId }] }],
    ];

    for (const [path, changes] of cases) await expect(set(changes)).rejects.toMatchObject({ path });
  });

  test('reaches no address that the guard refuses, at discovery or at sign-in', async ({ server, weft }) => {
    const { provider } = await connect(weft);
    const own = await startLoopback(async (_call, response) => void response.end());
    onTestFinished(own.close);
    onTestFinished(() => server.restart());
    await server.restart({ egressAllow: [] });

    await expect(weft.mutate('oidcProviderSet', provider.settingsFor(weft, { issuer: own.url }))).rejects.toThrow(
      /not a public address/,
    );
    await expect(finish(weft, await provider.authorize(weft))).rejects.toThrow(/not a public address/);
    expect(own.calls).toEqual([]);
  });
});

test('a provider stays while no admin could get in without it', async ({ weft }) => {
  const { id: providerId, signIn } = await connect(weft);
  const admin = await signIn(person('a'));
  await weft.mutate('grantCreate', { memberId: admin.id, role: 'admin' });
  const { viewer } = await weft.query('{ viewer { principal { id } } }');
  const elsewhere = (await startProvider()).settingsFor(weft);
  await admin.mutate('apiKeyRevoke', { apiKeyId: viewer.principal.id });

  await expect(admin.mutate('oidcProviderDelete', { providerId })).rejects.toMatchObject(refusal('LAST_ADMIN'));
  await expect(admin.mutate('oidcProviderSet', elsewhere)).rejects.toMatchObject(refusal('LAST_ADMIN'));

  const { apiKey } = await admin.mutate('apiKeyCreate', { name: 'Way in', role: 'admin' }, 'apiKey { id }');
  await admin.mutate('oidcProviderDelete', { providerId });
  await expect(admin.mutate('apiKeyRevoke', { apiKeyId: apiKey.id })).rejects.toMatchObject(refusal('LAST_ADMIN'));
});
