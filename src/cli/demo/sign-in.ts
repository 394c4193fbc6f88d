import { operator } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { authenticate } from '../../access/credentials.js';
import { type RequestContext, type Services, createContext } from '../../features/context.js';
import { issueKey } from '../../features/keys/keys.js';
import { createTenant } from '../../features/tenants/tenants.js';
import { readKey, replaceKey } from '../keys.js';

export const SLUG = 'demo';

/** The database holds only a key's hash, so the key is kept in a file: a pasted command then outlasts a restart. */
export async function signInToDemo(services: Services, keyFile: string): Promise<{ ctx: RequestContext; key: string }> {
  const asOperator = createContext(services, operator);
  const tenant = await asOperator.transaction((tx) => tx.tenant.findUnique({ where: { slug: SLUG } }));
  const actorOf = (key: string) => authenticate(services, `Bearer ${key}`);

  let key = readKey(keyFile);
  if (!tenant || !key || (await actorOf(key)).tenantId !== tenant.id) {
    key = tenant
      ? await issueAdminKey(services, tenant.id)
      : (await createTenant(asOperator, { slug: SLUG, name: 'Demo' })).adminKey;
    replaceKey(keyFile, key);
  }
  return { ctx: createContext(services, await actorOf(key)), key };
}

async function issueAdminKey(services: Services, tenantId: string): Promise<string> {
  const ctx = createContext(services, { id: 'demo', credentialId: 'demo', tenantId, grants: [] });
  const key = { name: 'Demo key', role: 'admin', workspaceId: null };
  return ctx.transaction(async (tx) => {
    const { apiKey, secret } = await issueKey(ctx, tx, { ...key, tenantId });
    await recordAudit(ctx, tx, 'apiKey.created', apiKey, key);
    return secret;
  });
}
