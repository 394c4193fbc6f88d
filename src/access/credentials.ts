import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Clock } from '../base/clock.js';
import type { Database } from '../db/database.js';
import { withSystem } from '../db/system.js';
import { type Actor, anonymous, operator } from './actor.js';
import { useCredential } from './holders.js';

const prefixes = { key: 'weft_', session: 'wefts_', invitation: 'wefti_', passwordReset: 'weftr_' };

/** A secret is 256 random bits, so a fast hash is enough: there is nothing to guess. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret);
}

export function newSecret(kind: keyof typeof prefixes = 'key'): { secret: string; secretHash: string } {
  const secret = `${prefixes[kind]}${randomBytes(32).toString('base64url')}`;
  return { secret, secretHash: hashSecret(secret) };
}

/** Finds who an `Authorization` value stands for. Nothing is cached, so a revoked key stops at once in every process. */
export async function authenticate(
  { db, clock, operatorKey }: { db: Database; clock: Clock; operatorKey?: string },
  authorization: unknown,
): Promise<Actor> {
  const secret = typeof authorization === 'string' && /^Bearer +(\S.*)$/is.exec(authorization)?.[1];
  if (!secret) return anonymous;

  const secretHash = hashSecret(secret);
  if (operatorKey && timingSafeEqual(Buffer.from(secretHash), Buffer.from(hashSecret(operatorKey)))) return operator;

  const kind = secret.startsWith(prefixes.session) ? 'session' : 'key';
  return (await withSystem(db, (tx) => useCredential(tx, kind, secretHash, clock.now()))) ?? anonymous;
}
