import { recordAudit } from '../access/audit.js';
import { UserError } from '../base/errors.js';
import { issueKey } from '../features/keys/keys.js';
import { asOperator } from './as-operator.js';
import { readSettings } from './settings.js';
import { print } from './terminal.js';

/** The API has no such operation, so that the operator's key alone never opens a tenant. */
export function adminKey(slug: string): Promise<void> {
  return asOperator(readSettings(process.env), async (ctx) => {
    const secret = await ctx.transaction(async (tx) => {
      const tenant = await tx.tenant.findFirst({ where: { slug, deletedAt: null } });
      if (!tenant) throw new UserError('NOT_FOUND', `There is no tenant with the slug "${slug}".`);
      const key = { name: 'Recovery key', role: 'admin', workspaceId: null };
      const issued = await issueKey(ctx, tx, { ...key, tenantId: tenant.id });
      await recordAudit(ctx, tx, 'apiKey.created', issued.apiKey, key);
      return issued.secret;
    });
    print(process.stdout, secret);
  });
}
