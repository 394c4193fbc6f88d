/** A subscription or a request is authorised when it begins, so it has to end when its actor holds less than it did then. */
import type { Clock } from '../base/clock.js';
import type { Database, Transaction } from '../db/database.js';
import { notify } from '../db/notify.js';
import { AccessError, type Actor, grantsIn, lacking } from './actor.js';
import { selectActor } from './holders.js';

/** Expiry goes by the clock, which a timer does not follow when it is set or the machine sleeps. */
const EXPIRY_CHECK_MS = 1000;

const topicOf = (id: string) => `access:${id}`;

/** At commit, has every process check the subscriptions of a key, a member or a whole tenant, whichever the id is. */
export function recheckSubscriptions(tx: Transaction, id: string): void {
  notify(tx, topicOf(id));
}

/** Calls `doubt` whenever the actor may have lost something. Resolves to the function that stops it. */
export async function watchAccess(
  { db, clock, actor }: { db: Database; clock: Clock; actor: Actor },
  doubt: () => void,
): Promise<() => void> {
  const { id, tenantId, expiresAt } = actor;
  const releases = await Promise.all((tenantId ? [id, tenantId] : []).map((of) => db.listen(topicOf(of), doubt)));
  const timer = expiresAt && setInterval(() => clock.now() >= expiresAt && doubt(), EXPIRY_CHECK_MS).unref();
  return () => {
    clearInterval(timer);
    for (const release of releases) release();
  };
}

export async function requireUndiminished(
  tx: Pick<Transaction, 'query'>,
  { actor, clock }: { actor: Actor; clock: Clock },
): Promise<void> {
  if (actor.tenantId === null) return;
  const current = await selectActor(tx, actor.credentialId, clock.now());
  // The old secret of a rotated key expires before the key does.
  if (!current || (actor.expiresAt && actor.expiresAt <= clock.now())) {
    throw new AccessError('UNAUTHENTICATED', 'This key or session has been revoked, or has expired.');
  }
  if (current.rotations !== actor.rotations) {
    throw new AccessError('UNAUTHENTICATED', 'This key has been rotated. Try again.');
  }

  // A role counts beside its permissions, since approvals are assigned by its name.
  const lost = actor.grants.find(
    (grant) =>
      !grantsIn(current, grant.workspaceId).some(({ role }) => role === grant.role) ||
      lacking(current, grant).length > 0,
  );
  if (lost) throw new AccessError('FORBIDDEN', `Your role "${lost.role}" was taken away or narrowed. Try again.`);
}
