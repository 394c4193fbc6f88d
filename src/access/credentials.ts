import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Database } from '../db/database.js';
import { withSystem } from '../db/system.js';
import { type Actor, anonymous, operator } from './actor.js';
import { grantOf } from './roles.js';

/** A secret is 256 random bits, so a fast hash is enough: there is nothing to guess. */
function hash(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}

export function newSecret(): { secret: string; secretHash: string } {
  const secret = `weft_${randomBytes(32).toString('base64url')}`;
  return { secret, secretHash: hash(secret).toString('hex') };
}

/** Finds who an `Authorization` value stands for. Nothing is cached, so a revoked key stops at once in every process. */
export async function authenticate(
  { db, operatorKey }: { db: Database; operatorKey?: string },
  authorization: unknown,
): Promise<Actor> {
  const secret = typeof authorization === 'string' && /^Bearer +(\S.*)$/is.exec(authorization)?.[1];
  if (!secret) return anonymous;

  const secretHash = hash(secret);
  if (operatorKey && timingSafeEqual(secretHash, hash(operatorKey))) return operator;

  const key = await withSystem(db, (tx) =>
    tx.apiKey.findUnique({ where: { secretHash: secretHash.toString('hex'), revokedAt: null } }),
  );
  const grant = key && grantOf(key.role, key.workspaceId);
  return grant ? { id: key.id, tenantId: key.tenantId, grants: [grant] } : anonymous;
}
