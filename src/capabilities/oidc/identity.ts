import { hash } from 'node:crypto';

type Claims = Record<string, unknown>;

/** Who the provider says someone is. */
export interface Identity {
  /** A digest of issuer and subject, so that two issuers' people never meet, whatever characters they choose. */
  subject: string;
  /** Only if the provider has verified it. */
  email?: string;
  name?: string;
  groups: string[];
}

/** Many providers keep the email or the groups out of the ID token, and tell them only when asked. */
export async function readIdentity(
  token: Claims & { iss: string; sub: string },
  groupsClaim: string,
  askUserInfo: () => Promise<Claims>,
): Promise<Identity> {
  const isComplete = token.email_verified !== undefined && claimAt(token, groupsClaim) !== undefined;
  const sources = isComplete ? [token] : [token, await askUserInfo()];
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
  const groups = sources.map((claims) => claimAt(claims, groupsClaim)).find((found) => found !== undefined);
  return {
    subject: hash('sha256', JSON.stringify([token.iss, token.sub])),
    email: text(sources.find((claims) => claims.email_verified === true)?.email),
    name: text(sources.find((claims) => claims.name)?.name),
    groups: [groups].flat().filter((group) => typeof group === 'string'),
  };
}

/** A claim's name may hold dots, as a URL does. Failing that, they lead into objects. */
function claimAt(claims: Claims, name: string): unknown {
  const step = (value: unknown, key: string) =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as Claims)[key] : undefined;
  return step(claims, name) ?? name.split('.').reduce(step, claims);
}
