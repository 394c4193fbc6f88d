import { startProvider } from '../../support/oidc-provider.js';
import { type Row, admins, mutation } from './rows.js';

async function connect(weft) {
  const provider = await startProvider();
  const set = await weft.mutate('oidcProviderSet', provider.settingsFor(weft, { mappings: [] }), 'provider { id }');
  return { provider, id: set.provider.id };
}

const aProvider = async (weft) => (await connect(weft)).id;

export const singleSignOn: Record<string, Row> = {
  oidcProvider: {
    allowed: admins,
    tenantWide: true,
    target: aProvider,
    request: () => ['{ oidcProvider { issuer } }'],
  },
  oidcProviderSet: {
    allowed: admins,
    tenantWide: true,
    target: async (weft) => `${(await startProvider()).issuer} ${weft.slug} ${weft.workspaceId}`,
    request(target, caller) {
      const [issuer, slug, workspaceId] = target.split(' ');
      const redirectUri = `https://console.example/${caller.slug ?? slug}`;
      const mappings = [{ group: 'staff', role: 'viewer', workspaceId }];
      return mutation('oidcProviderSet', { issuer, clientId: 'weft', redirectUri, mappings });
    },
    audit: 'oidcProvider.set',
  },
  oidcProviderDelete: {
    allowed: admins,
    tenantWide: true,
    target: aProvider,
    request: (providerId) => mutation('oidcProviderDelete', { providerId }),
    audit: 'oidcProvider.deleted',
  },
  oidcStart: {
    allowed: [],
    credential: 'none',
    target: (weft) => connect(weft).then(() => weft.slug),
    request: (tenant) => mutation('oidcStart', { tenant }),
    audit: null,
  },
  oidcFinish: {
    allowed: [],
    credential: 'none',
    async target(weft) {
      const { provider } = await connect(weft);
      provider.claims = { sub: 'a', email: (await weft.member('viewer')).email, email_verified: true };
      await weft.withKey().mutate('oidcFinish', await provider.authorize(weft));
      return JSON.stringify(await provider.authorize(weft));
    },
    request: (input) => mutation('oidcFinish', JSON.parse(input)),
    audit: 'member.signedIn',
  },
};
