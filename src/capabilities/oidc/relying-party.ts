import * as client from 'openid-client';
import { UserError } from '../../base/errors.js';
import { decodeJson, encodeJson } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { OidcProvider } from '../../db/database.js';
import type { Send } from '../outbound/send.js';
import type { Vault } from '../secrets/vault.js';
import { explain, guardedFetch } from './guarded-fetch.js';
import { type Identity, readIdentity } from './identity.js';

const TIMEOUT_SECONDS = 10;
const TICKET = 'sign-in ticket';

/** A sign-in under way. The browser keeps it sealed, as its ticket, so beginning one stores nothing. */
interface Attempt {
  tenantId: string;
  providerId: string;
  state: string;
  nonce: string;
  verifier: string;
  expiresAt: number;
}

export type RelyingParty = ReturnType<typeof createRelyingParty>;

/** Weft's side of OpenID Connect: the code flow, with PKCE, state and nonce. */
export function createRelyingParty(vault: Vault, sendFor: (tenantId: string) => Send) {
  function configure({ id, tenantId, clientId, sealedSecret, metadata: stored }: OidcProvider) {
    const metadata = decodeJson<client.ServerMetadata>(stored);
    const takesPost = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const withSecret = takesPost ? client.ClientSecretPost : client.ClientSecretBasic;
    const auth = sealedSecret ? withSecret(vault.open<string>(sealedSecret, id)) : client.None();
    const config = new client.Configuration(metadata, clientId, undefined, auth);
    config[client.customFetch] = guardedFetch(sendFor(tenantId));
    config.timeout = TIMEOUT_SECONDS;
    client.enableNonRepudiationChecks(config);
    for (const relax of relaxationsFor(metadata.issuer)) relax(config);
    return config;
  }

  return {
    sealSecret: (secret: string, providerId: string) => vault.seal(secret, providerId),

    async discover(tenantId: string, issuer: string): Promise<Pick<OidcProvider, 'issuer' | 'metadata'>> {
      try {
        const config = await client.discovery(new URL(issuer), 'weft', undefined, undefined, {
          [client.customFetch]: guardedFetch(sendFor(tenantId)),
          timeout: TIMEOUT_SECONDS,
          execute: relaxationsFor(issuer),
        });
        const metadata = config.serverMetadata();
        if (!metadata.token_endpoint || !metadata.jwks_uri) throw new Error('it names no token endpoint or no keys');
        client.buildAuthorizationUrl(config, {});
        return { issuer: new URL(metadata.issuer).href, metadata: encodeJson(metadata) };
      } catch (error) {
        throw new UserError('PROVIDER_FAILED', `Discovery failed. ${explain(error)}`, 'issuer');
      }
    },

    async begin(provider: OidcProvider, expiresAt: Date): Promise<{ url: string; ticket: string }> {
      const secrets = {
        state: client.randomState(),
        nonce: client.randomNonce(),
        verifier: client.randomPKCECodeVerifier(),
      };
      const attempt: Attempt = {
        ...secrets,
        tenantId: provider.tenantId,
        providerId: provider.id,
        expiresAt: +expiresAt,
      };
      const url = client.buildAuthorizationUrl(configure(provider), {
        redirect_uri: provider.redirectUri,
        scope: provider.scopes.join(' '),
        state: attempt.state,
        nonce: attempt.nonce,
        code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
        code_challenge_method: 'S256',
      });
      return { url: url.href, ticket: Buffer.from(vault.seal(attempt, TICKET)).toString('base64url') };
    },

    openTicket(ticket: string): Attempt | undefined {
      try {
        return vault.open<Attempt>(Buffer.from(ticket, 'base64url'), TICKET);
      } catch {
        return undefined;
      }
    },

    async complete(provider: OidcProvider, { state, nonce, verifier }: Attempt, callback: URL): Promise<Identity> {
      const config = configure(provider);
      try {
        const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
        const tokens = await client.authorizationCodeGrant(config, callback, checks);
        const claims = required(tokens.claims());
        return await readIdentity(claims, provider.groupsClaim, async () =>
          config.serverMetadata().userinfo_endpoint
            ? client.fetchUserInfo(config, tokens.access_token, claims.sub)
            : {},
        );
      } catch (error) {
        const isRefusal = error instanceof client.AuthorizationResponseError;
        const reason = isRefusal ? `The provider refused the sign-in (${error.error.slice(0, 64)}).` : explain(error);
        throw new UserError('PROVIDER_FAILED', reason);
      }
    },
  };
}

/** Only an issuer on loopback is accepted with plain HTTP. */
function relaxationsFor(issuer: string): ((config: client.Configuration) => void)[] {
  // oxlint-disable-next-line typescript/no-deprecated -- the library marks it so only to make it stand out
  return new URL(issuer).protocol === 'http:' ? [client.allowInsecureRequests] : [];
}
