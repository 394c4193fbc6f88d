import type { Transaction } from '../db/database.js';
import { AccessError, type Actor } from './actor.js';

/** Notified when the actor loses its credential, so that what it has open can end. */
export function revocationTopic(actorId: string): string {
  return `revoked:${actorId}`;
}

export async function requireUnrevoked(tx: Transaction, actor: Actor): Promise<void> {
  const revoked = await tx.apiKey.count({ where: { id: actor.id, revokedAt: { not: null } } });
  if (revoked > 0) throw new AccessError('UNAUTHENTICATED', 'This key has been revoked.');
}
