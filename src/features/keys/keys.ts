import { authorize, reach } from '../../access/ability.js';
import { requireHolding, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { revocationTopic } from '../../access/revocation.js';
import { grantOf, roleNames } from '../../access/roles.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { ApiKey, Transaction } from '../../db/database.js';
import { notify } from '../../db/notify.js';
import { matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { requireWorkspace } from '../workspaces/workspaces.js';

interface IssuedKey {
  apiKey: ApiKey;
  secret: string;
}

export async function createApiKey(
  ctx: RequestContext,
  { name, role, workspaceId = null }: { name: string; role: string; workspaceId?: string | null },
): Promise<IssuedKey> {
  authorize(ctx.actor, 'create', 'ApiKey');
  requireName(name, 'name');
  const grant = grantOf(role, workspaceId);
  if (!grant) throw new UserError('INPUT_INVALID', `\`role\` must be one of ${roleNames.join(', ')}.`, 'role');

  return ctx.transaction(async (tx) => {
    if (workspaceId !== null) await requireWorkspace(ctx, tx, workspaceId);
    authorize(ctx.actor, 'create', 'ApiKey', { workspaceId });
    requireHolding(ctx.actor, grant);
    const issued = await issueKey(ctx, tx, { tenantId: tenantIdOf(ctx.actor), name, role, workspaceId });
    await recordAudit(ctx, tx, 'apiKey.created', issued.apiKey, { name, role, workspaceId });
    return issued;
  });
}

/** Stores a key for a caller that has done the authorising. */
export async function issueKey(
  ctx: RequestContext,
  tx: Transaction,
  key: Pick<ApiKey, 'tenantId' | 'name' | 'role' | 'workspaceId'>,
): Promise<IssuedKey> {
  const { secret, secretHash } = newSecret();
  const apiKey = await tx.apiKey.create({ data: { ...key, id: newId('key'), secretHash, createdAt: ctx.clock.now() } });
  return { apiKey, secret };
}

export function revokeApiKey(ctx: RequestContext, { apiKeyId }: { apiKeyId: string }): Promise<ApiKey> {
  const where = { id: matching(apiKeyId), AND: reach(ctx.actor, 'revoke', 'ApiKey') };
  return ctx.transaction(async (tx) => {
    const [revoked] = await tx.apiKey.updateManyAndReturn({
      where: { ...where, revokedAt: null },
      data: { revokedAt: ctx.clock.now() },
    });
    if (!revoked) return (await tx.apiKey.findFirst({ where })) ?? notFound('key', 'apiKeyId');
    await recordAudit(ctx, tx, 'apiKey.revoked', revoked);
    await notify(tx, revocationTopic(revoked.id));
    return revoked;
  });
}
