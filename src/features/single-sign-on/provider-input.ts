import { UserError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';
import { isName, requireName } from '../arguments.js';

const DEFAULT_SCOPES = ['email', 'profile'];
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export interface ProviderInput {
  issuer: string;
  clientId: string;
  clientSecret?: string | null;
  redirectUri: string;
  scopes?: readonly string[] | null;
  groupsClaim?: string | null;
  mappings: readonly { group: string; role: string; workspaceId?: string | null }[];
}

const invalid = (path: string, rule: string) => new UserError('INPUT_INVALID', `\`${path}\` must ${rule}.`, path);

export function checkProvider(input: ProviderInput, tenantSlug: string, limits: Limits) {
  const issuer = requireUrl(input.issuer, 'issuer');
  // Given such an address, openid-client would not compare the issuer that the document names.
  if (issuer.includes('/.well-known/')) throw invalid('issuer', 'be the issuer, not its discovery document');

  // Were an address shared, one tenant's provider could send its visitors on to another's and collect their codes.
  const redirectUri = requireUrl(input.redirectUri, 'redirectUri');
  if (!new URL(redirectUri).pathname.endsWith(`/${tenantSlug}`)) throw invalid('redirectUri', `end in /${tenantSlug}`);

  const scopes = [...new Set(['openid', ...(input.scopes ?? DEFAULT_SCOPES)])];
  if (!isName(scopes.join(' ')) || !scopes.every((scope) => /^[!#-[\]-~]+$/.test(scope))) {
    throw invalid('scopes', 'be words with no spaces or quotes, of up to 255 characters in all');
  }
  if (typeof input.clientSecret === 'string' && !/^[ -~]{1,4096}$/.test(input.clientSecret)) {
    throw invalid('clientSecret', 'be 1 to 4096 ASCII characters, or null');
  }
  if (input.mappings.length > limits.groupMappings) {
    throw new UserError('LIMIT_EXCEEDED', `\`mappings\` is past the limit of ${limits.groupMappings}.`, 'mappings');
  }
  return {
    issuer,
    redirectUri,
    scopes,
    clientId: requireName(input.clientId, 'clientId'),
    groupsClaim: requireName(input.groupsClaim ?? 'groups', 'groupsClaim'),
    mappings: input.mappings.map(({ group, role, workspaceId = null }, index) => {
      return { group: requireName(group, `mappings.${index}.group`), role, workspaceId };
    }),
  };
}

function requireUrl(text: string, path: string): string {
  const url = isName(text) ? URL.parse(text) : null;
  const isSafe = url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.includes(url.hostname));
  if (isSafe && url.href === url.origin + url.pathname) return url.href;
  throw invalid(
    path,
    'be an https URL of up to 255 characters, with no login, query or fragment. Only loopback may use http',
  );
}
