import type { Clock } from '../base/clock.js';
import { newId } from '../base/ids.js';
import { type JsonObject, encodeJson } from '../base/json.js';
import type { Transaction } from '../db/database.js';
import type { Actor } from './actor.js';

/** Commits with the change that it records, in the log of the target's tenant. Details hold no secret or run data. */
export async function recordAudit(
  { actor, clock }: { actor: Actor; clock: Clock },
  tx: Transaction,
  action: string,
  target: { id: string; tenantId: string | null },
  details: JsonObject = {},
): Promise<void> {
  await tx.auditEntry.createMany({
    data: {
      id: newId('aud'),
      tenantId: target.tenantId,
      actorId: actor.id,
      action,
      targetId: target.id,
      details: encodeJson(details),
      at: clock.now(),
    },
  });
}
