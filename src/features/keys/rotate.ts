import { reach } from '../../access/ability.js';
import { requireHolding } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { UserError } from '../../base/errors.js';
import type { ApiKey } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { changeAccess, isTenantAdmin, requireAnotherAdmin, resolveGrant } from '../roles/granting.js';
import { requireFutureExpiry } from './keys.js';

interface RotateInput {
  apiKeyId: string;
  expiresAt?: Date | null;
  oldSecretExpiresAt?: Date | null;
}

/** Gives a key a new secret. Its id stays, and with it its conversations, runs, uploads and approvals. */
export function rotateApiKey(ctx: RequestContext, input: RotateInput): Promise<{ apiKey: ApiKey; secret: string }> {
  const where = { id: matching(input.apiKeyId), AND: reach(ctx.actor, 'create', 'ApiKey') };
  return changeAccess(ctx, async (tx) => {
    const key = (await tx.apiKey.findFirst({ where })) ?? notFound('key', 'apiKeyId');
    if (key.revokedAt) throw new UserError('INPUT_INVALID', 'A revoked key cannot be rotated.', 'apiKeyId');
    requireHolding(ctx.actor, await resolveGrant(tx, key));
    const { expiresAt = key.expiresAt, oldSecretExpiresAt: asked } = input;
    requireFutureExpiry(ctx, expiresAt);

    const { secret, secretHash } = newSecret('key');
    const oldSecretExpiresAt = asked ? earliest(asked, key.expiresAt, expiresAt) : null;
    const old = { oldSecretHash: asked ? key.secretHash : null, oldSecretExpiresAt };
    const data = { ...old, secretHash, expiresAt, rotations: { increment: 1 } };
    const apiKey = await tx.apiKey.update({ where: { id: key.id }, data });
    if (isTenantAdmin(key) && expiresAt && !key.expiresAt) await requireAnotherAdmin(ctx, tx, 'key', 'expiresAt');
    await recordAudit(ctx, tx, 'apiKey.rotated', apiKey, {
      expiresAt: expiresAt?.toISOString() ?? null,
      oldSecretExpiresAt: oldSecretExpiresAt?.toISOString() ?? null,
    });
    recheckSubscriptions(tx, key.id);
    return { apiKey, secret };
  });
}

function earliest(...times: [Date, ...(Date | null)[]]): Date {
  return new Date(Math.min(...times.map((time) => time?.getTime() ?? Infinity)));
}
