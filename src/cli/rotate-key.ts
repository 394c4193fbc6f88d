import { recordAudit } from '../access/audit.js';
import { UserError } from '../base/errors.js';
import { resealAll } from '../capabilities/rotation/reseal.js';
import { keyIdOf } from '../capabilities/secrets/vault.js';
import type { RequestContext } from '../features/context.js';
import { asOperator } from './as-operator.js';
import { fallbackKeysFile, keysOf, renewSecretKey, secretKeyFile } from './keys.js';
import { readSettings } from './settings.js';
import { counted, print } from './terminal.js';

const ACTION = 'secretKey.rotated';

export function rotateKey(): Promise<void> {
  const settings = readSettings(process.env);
  return asOperator(settings, async (ctx) => {
    // Only now, when the directory is locked and no other process can be using the generated key.
    if (!settings.secretKey) {
      renewSecretKey(settings);
      print(
        process.stdout,
        `The new key is in ${secretKeyFile(settings)}, and the old one in ${fallbackKeysFile(settings)}.`,
      );
    }
    const keys = keysOf(settings);
    const since = await recordRotation(ctx, keyIdOf(keys.secretKey));
    const { resealed, left } = await resealAll((work) => ctx.transaction(work), keys);
    print(process.stdout, `Encrypted ${counted(resealed, 'secret')} anew.`);

    if (left.length > 0) {
      const owner = (tenantId: string | null) => (tenantId ? `of the tenant ${tenantId}` : 'for all tenants');
      print(process.stdout, ...left.map(({ kind, id, tenantId }) => `Left: the ${kind} ${id} ${owner(tenantId)}`));
      throw new UserError(
        'SECRET_UNREADABLE',
        `Another key still encrypts ${counted(left.length, 'secret')}. Put it in WEFT_FALLBACK_SECRET_KEYS and run this again. ` +
          'If it is lost, delete them and register them anew.',
      );
    }

    const callbacks = await countCallbacks(ctx, since);
    print(
      process.stdout,
      callbacks > 0
        ? `Keep the old key as a fallback: it may have signed the URLs of ${counted(callbacks, 'open callback')}.`
        : 'Nothing in the database needs an old key. Links to files that one signed expire within 30 minutes.',
    );
  });
}

/** Gives the time since which this has been the key. A repeat records nothing. */
function recordRotation(ctx: RequestContext, keyId: string): Promise<Date> {
  return ctx.transaction(async (tx) => {
    const last = await tx.auditEntry.findFirst({ where: { tenantId: null, action: ACTION }, orderBy: { at: 'desc' } });
    if (last?.targetId === keyId) return last.at;
    await recordAudit(ctx, tx, ACTION, { id: keyId, tenantId: null });
    return ctx.clock.now();
  });
}

/** A remote agent holds its URL, which cannot be signed again. One that a child run answers has no URL. */
async function countCallbacks(ctx: RequestContext, before: Date): Promise<number> {
  const [{ open }] = await ctx.transaction(
    (tx) => tx.$queryRaw<[{ open: number }]>`
      SELECT count(*)::int AS open FROM waits
      WHERE kind = 'callback' AND status = 'OPEN' AND created_at <= ${before}
        AND NOT EXISTS (SELECT FROM runs WHERE parent_id = waits.run_id AND parent_wait_id = waits.id)`,
  );
  return open;
}
