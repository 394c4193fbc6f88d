import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { StepError, UserError, messageOf } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { decodeJson, encodeJson } from '../../base/json.js';
import type { Logger } from '../../base/log.js';
import type { Capability, Database, Transaction } from '../../db/database.js';
import type { Vault } from '../secrets/vault.js';
import type { Definition, Kind } from './kind.js';
import { capabilityName } from './registration.js';

export interface Registry {
  /** Without a tenant the capability is global. */
  add<Settings, Secrets>(
    tx: Transaction,
    tenantId: string | null,
    kind: Kind<Settings, Secrets>,
    definition: Definition<Settings, Secrets>,
  ): Promise<Capability>;
  /** The finder reads each capability once, so it should live no longer than one hold of a run. */
  finderFor(tenantId: string): Find;
}

/** Gives the tenant's own capability of that name, or else the global one. */
type Find = <Opened>(kind: Kind<unknown, unknown, Opened>, name: string) => Promise<Opened>;

export function createRegistry({ db, vault, log }: { db: Database; vault: Vault; log: Logger }): Registry {
  const cache = new LRUCache<string, { row: Capability; opened: unknown }>({ max: 2000 });

  async function load(tenantId: string, kind: Kind, name: string): Promise<unknown> {
    if (!capabilityName.safeParse(name).success) throw unknownCapability(kind, name);
    const row = await db.withTenant(tenantId, (tx) =>
      tx.capability.findFirst({
        where: { kind: kind.name, name, OR: [{ tenantId }, { tenantId: null }] },
        orderBy: { tenantId: { sort: 'asc', nulls: 'last' } },
      }),
    );
    if (!row) throw unknownCapability(kind, name);

    const cached = cache.get(row.id);
    if (cached && isDeepStrictEqual(cached.row, row)) return cached.opened;
    const settings = decodeJson(row.settings);
    const opened = kind.open({ kind: kind.name, name, global: row.tenantId === null, settings, secrets: unseal(row) });
    cache.set(row.id, { row, opened });
    return opened;
  }

  function unseal(row: Capability): unknown {
    try {
      return row.secrets && vault.open(row.secrets, ownerOf(row));
    } catch (error) {
      log.error({ capabilityId: row.id, cause: messageOf(error) }, 'Could not decrypt the secrets of a capability');
      throw new StepError('SECRET_UNREADABLE', `The secrets of the ${row.kind} "${row.name}" cannot be decrypted.`, {
        hint: 'Ask the operator to restore the WEFT_SECRET_KEY that it was registered under.',
      });
    }
  }

  return {
    async add(tx, tenantId, kind, { name, settings, secrets }) {
      const identity = { id: newId(kind.name), tenantId, kind: kind.name, name };
      const [row] = await tx.capability.createManyAndReturn({
        data: { ...identity, settings: encodeJson(settings), secrets: vault.seal(secrets, ownerOf(identity)) },
        skipDuplicates: true,
      });
      if (!row) throw new UserError('NAME_TAKEN', `A ${kind.name} named "${name}" is already registered.`, 'name');
      return row;
    },

    finderFor(tenantId) {
      const found = new Map<string, Promise<unknown>>();
      return <Opened>(kind: Kind<unknown, unknown, Opened>, name: string) => {
        const key = `${kind.name} ${name}`;
        const loading = found.get(key) ?? load(tenantId, kind, name);
        found.set(key, loading);
        // Whatever lies under this key was opened by this kind.
        return loading as Promise<Opened>;
      };
    },
  };
}

function ownerOf({ id, tenantId, kind }: Pick<Capability, 'id' | 'tenantId' | 'kind'>): string {
  return JSON.stringify([id, tenantId, kind]);
}

function unknownCapability(kind: Kind, name: string): StepError {
  return new StepError('CAPABILITY_UNKNOWN', `No ${kind.name} is named "${name}".`, {
    hint: 'Ask a developer to register it, or name another.',
  });
}
