/** Reads a credential and all that it holds, in one statement. */
import { type ApiKey, Prisma, type Transaction } from '../db/database.js';
import type { Actor, Grant } from './actor.js';
import { grantOf } from './roles.js';

/** How far `last_used_at` may lag, so that a busy credential does not cost a write for each request. */
const LAST_USE_PRECISION_MS = 60_000;

interface HeldRow {
  role: string | null;
  workspaceId: string | null;
  custom: string[] | null;
}

type CredentialRow = HeldRow &
  Pick<Actor, 'id' | 'credentialId' | 'tenantId' | 'email' | 'rotations'> &
  Partial<Pick<ApiKey, 'expiresAt' | 'oldSecretHash' | 'oldSecretExpiresAt'>>;

export type CredentialKind = 'key' | 'session';

const keys = Prisma.sql`
  SELECT c.id, c.id AS "credentialId", c.tenant_id AS "tenantId", c.expires_at AS "expiresAt", c.rotations,
    c.old_secret_hash AS "oldSecretHash", c.old_secret_expires_at AS "oldSecretExpiresAt",
    c.role, c.workspace_id AS "workspaceId", r.permissions AS custom
  FROM api_keys c LEFT JOIN roles r ON r.tenant_id = c.tenant_id AND r.name = c.role`;

const sessions = Prisma.sql`
  SELECT m.id, c.id AS "credentialId", c.tenant_id AS "tenantId", c.expires_at AS "expiresAt", m.email,
    g.role, g.workspace_id AS "workspaceId", r.permissions AS custom
  FROM sessions c JOIN members m ON m.id = c.member_id AND m.removed_at IS NULL
  LEFT JOIN member_grants g ON g.member_id = m.id
  LEFT JOIN roles r ON r.tenant_id = g.tenant_id AND r.name = g.role`;

const kinds = {
  key: { table: Prisma.raw('api_keys'), select: keys, unrevoked: Prisma.sql`c.revoked_at IS NULL` },
  session: { table: Prisma.raw('sessions'), select: sessions, unrevoked: Prisma.sql`true` },
};

function working(kind: CredentialKind, now: Date): Prisma.Sql {
  return Prisma.sql`${kinds[kind].unrevoked} AND (c.expires_at IS NULL OR c.expires_at > ${now})
    AND EXISTS (SELECT FROM tenants t WHERE t.id = c.tenant_id AND t.deleted_at IS NULL)`;
}

function opensWith(kind: CredentialKind, secretHash: string, now: Date): Prisma.Sql {
  const current = Prisma.sql`c.secret_hash = ${secretHash}`;
  if (kind === 'session') return current;
  return Prisma.sql`(${current} OR (c.old_secret_hash = ${secretHash} AND c.old_secret_expires_at > ${now}))`;
}

/** Also notes the use. A row that another transaction holds is left for a later request, so this never waits. */
export async function useCredential(
  tx: Transaction,
  kind: CredentialKind,
  secretHash: string,
  now: Date,
): Promise<Actor | undefined> {
  const { table, select } = kinds[kind];
  const found = Prisma.sql`${opensWith(kind, secretHash, now)} AND ${working(kind, now)}`;
  const stale = new Date(now.getTime() - LAST_USE_PRECISION_MS);
  return actorOf(
    await tx.queryLast(Prisma.sql`
      WITH noted AS (
        UPDATE ${table} SET last_used_at = ${now} WHERE id = (
          SELECT c.id FROM ${table} c WHERE ${found} AND (c.last_used_at IS NULL OR c.last_used_at <= ${stale})
          FOR NO KEY UPDATE SKIP LOCKED))
      ${select} WHERE ${found}`),
    secretHash,
  );
}

/** The actor as it is now, or undefined once its credential has stopped working. */
export async function selectActor(
  tx: Pick<Transaction, 'query'>,
  credentialId: string,
  now: Date,
): Promise<Actor | undefined> {
  const kind = credentialId.startsWith('ses_') ? 'session' : 'key';
  return actorOf(
    await tx.query(Prisma.sql`${kinds[kind].select} WHERE c.id = ${credentialId} AND ${working(kind, now)}`),
  );
}

/** What a member or a key holds now. A removed member holds nothing, nor does a key that has stopped working. */
export async function selectGrants(tx: Transaction, holderId: string, now: Date): Promise<readonly Grant[]> {
  if (holderId.startsWith('key_')) return (await selectActor(tx, holderId, now))?.grants ?? [];
  return grantsOf(
    await tx.$queryRaw`
      SELECT g.role, g.workspace_id AS "workspaceId", r.permissions AS custom
      FROM member_grants g LEFT JOIN roles r ON r.tenant_id = g.tenant_id AND r.name = g.role
      WHERE g.member_id = ${holderId}`,
  );
}

function actorOf(rows: CredentialRow[], secretHash?: string): Actor | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const { id, credentialId, tenantId, email, rotations } = first;
  const expiresAt = secretHash && secretHash === first.oldSecretHash ? first.oldSecretExpiresAt : first.expiresAt;
  return { id, credentialId, tenantId, email, rotations, expiresAt: expiresAt ?? undefined, grants: grantsOf(rows) };
}

function grantsOf(rows: HeldRow[]): Grant[] {
  return rows.flatMap(({ role, workspaceId, custom }) => (role === null ? [] : [grantOf(role, workspaceId, custom)]));
}
