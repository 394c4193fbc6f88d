import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { ensure } from '../../base/ensure.js';
import { StepError } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import { type Capability, Prisma, type TenantAccess, type Transaction } from '../../db/database.js';
import type { Kind, Provided, Reference } from './kind.js';
import { capabilityName } from './registration.js';
import type { Sealer } from './sealing.js';

/** Gives the tenant's own capability of that name, or else the global one. */
export type Find = <Opened>(kind: Kind<unknown, unknown, Opened>, name: string) => Promise<Opened>;

/** A finder reads each capability once, so it should live no longer than a run's holder. `pinned` wins its name. */
export function createFinders(
  shared: TenantAccess,
  sealer: Sealer,
  provided: readonly Provided[],
): (tenantId: string, pinned?: Capability, db?: TenantAccess) => Find {
  const cache = new LRUCache<string, { row: Capability; opened: unknown }>({ max: 2000 });

  function open(kind: Kind, row: Capability): unknown {
    const cached = cache.get(row.id);
    if (cached && isDeepStrictEqual(cached.row, row)) return cached.opened;
    const { id, name, tenantId } = row;
    const definition = { name, settings: decodeJson(row.settings), secrets: sealer.unseal(row).secrets };
    const opened = kind.open({ ...definition, id, kind: kind.name, global: tenantId === null });
    cache.set(id, { row, opened });
    return opened;
  }

  return (tenantId, pinned, db = shared) => {
    const found = new Map<string, Promise<unknown>>();

    async function load(kind: Kind, name: string): Promise<unknown> {
      const inCode = provided.find(({ row }) => row.kind === kind.name && row.name === name);
      if (pinned?.kind === kind.name && pinned.name === name)
        return pinned === inCode?.row ? inCode.opened : open(kind, pinned);
      const row = await db.withTenant(tenantId, (tx) =>
        selectNamed({ query: tx.queryLast }, tenantId, { kind: kind.name, name }),
      );
      if (row) return open(kind, row);
      if (inCode) return inCode.opened;
      throw new StepError('CAPABILITY_UNKNOWN', `No ${kind.name} is named "${name}".`, {
        hint: 'Ask a developer to register it, or name another.',
      });
    }

    // Whatever lies under this key was opened by this kind.
    return <Opened>(kind: Kind<unknown, unknown, Opened>, name: string) =>
      ensure(found, `${kind.name} ${name}`, () => load(kind, name)) as Promise<Opened>;
  };
}

/** What a name stands for in a tenant or, without one, among the global capabilities. */
export async function selectNamed(
  tx: Pick<Transaction, 'query'>,
  tenantId: string | null,
  { kind, name }: Reference,
): Promise<Capability | null> {
  if (!capabilityName.safeParse(name).success) return null;
  const [row] = await tx.query<Capability>(Prisma.sql`
    SELECT id, tenant_id AS "tenantId", kind, name, settings, secrets, created_at AS "createdAt" FROM capabilities
    WHERE kind = ${kind} AND name = ${name} AND (tenant_id = ${tenantId} OR tenant_id IS NULL)
    ORDER BY tenant_id NULLS LAST LIMIT 1`);
  return row ?? null;
}
