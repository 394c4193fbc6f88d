import { OAuth2Server } from 'oauth2-mock-server';
import { onTestFinished } from 'vitest';

/** A stand-in OpenID Connect provider on loopback, for one test. It vouches for whoever `claims` describes. */
export async function startProvider() {
  const server = new OAuth2Server();
  await server.issuer.keys.generate('RS256');
  await server.start(0, '127.0.0.1');
  onTestFinished(() => server.stop());
  const issuer = (server.issuer.url = `http://127.0.0.1:${server.address().port}`);

  const provider = {
    issuer,
    service: server.service,
    claims: {},
    /** The input of `oidcProviderSet` for this tenant. */
    settingsFor: ({ slug }, changes = {}) => ({
      issuer,
      clientId: 'weft',
      clientSecret: 'quokka',
      redirectUri: `https://console.example/sso/${slug}`,
      mappings: [{ group: 'staff', role: 'viewer' }],
      ...changes,
    }),
    /** What a browser does with the URL of `oidcStart`. It stops at the redirect, and gives its address. */
    visit: async (url: string) => (await fetch(url, { redirect: 'manual' })).headers.get('location'),
    /** Goes as far as the input of `oidcFinish`. */
    async authorize(weft) {
      const { url, ticket } = await weft.withKey().mutate('oidcStart', { tenant: weft.slug }, 'url ticket');
      return { ticket, callbackUrl: await provider.visit(url) };
    },
  };
  server.service.on('beforeTokenSigning', ({ payload }) => Object.assign(payload, provider.claims));
  server.service.on('beforeUserinfo', ({ body }) => Object.assign(body, { sub: provider.claims.sub }));
  return provider;
}
