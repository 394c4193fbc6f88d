import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { decodeJson, encodeJson, isJsonObject } from '../../base/json.js';
import type { Limits } from '../../base/limits.js';
import type { Capability, Transaction } from '../../db/database.js';
import { findBreak } from './breaks.js';
import { selectNamed } from './finder.js';
import type { Definition, Kind } from './kind.js';
import type { Sealer } from './sealing.js';
import { lockNames, refuseWhileReliedOn, refuseWhileUsed } from './users.js';

type Registration = Record<string, unknown>;

/** Changes capabilities of any kind, and never in a way that would break what is live or running. */
export interface Registry {
  /** Without a tenant the capability is global. */
  add(tx: Transaction, tenantId: string | null, kind: Kind, registration: object): Promise<Capability>;
  /** A key that is left out stays as it is, also inside a nested object, and null removes one. */
  update(tx: Transaction, kind: Kind, row: Capability, changes: object): Promise<Capability>;
  /** What `update` would store, for a kind that has to ask its server first. */
  preview<Settings, Secrets>(
    kind: Kind<Settings, Secrets>,
    row: Capability,
    changes: object,
  ): Definition<Settings, Secrets>;
  remove(tx: Transaction, row: Capability): Promise<void>;
}

export function createRegistry(
  sealer: Sealer,
  kinds: readonly Kind[],
  limits: Limits,
  provided: readonly Capability[],
): Registry {
  async function define(tx: Transaction, tenantId: string | null, kind: Kind, registration: Registration) {
    const definition = kind.define(registration, { limits, global: tenantId === null });
    const needed = kind.uses?.(definition.settings) ?? [];
    await lockNames(tx, needed, 'use');
    for (const reference of needed) {
      if (await selectNamed(tx, tenantId, reference)) continue;
      throw new UserError('CAPABILITY_UNKNOWN', `There is no ${reference.kind} "${reference.name}".`);
    }
    return definition;
  }

  async function refuseBreak(tx: Transaction, kind: Kind, before: Capability, after: Capability): Promise<void> {
    const signatureOf = (row: Capability) => kind.describe?.(decodeJson(row.settings)) ?? {};
    const broken = findBreak(signatureOf(before), signatureOf(after));
    if (broken) await refuseWhileUsed(tx, kinds, after, `changed so that ${broken}`);
    await refuseWhileReliedOn(tx, kinds, before, after);
  }

  return {
    async add(tx, tenantId, kind, given) {
      const registration = { ...given };
      const { name, settings, secrets } = await define(tx, tenantId, kind, registration);
      const identity = { id: newId(kind.name), tenantId, kind: kind.name, name };
      await lockNames(tx, [identity], 'change');
      const shadowed =
        (await selectNamed(tx, tenantId, identity)) ??
        provided.find((row) => row.kind === kind.name && row.name === name);
      if (shadowed?.tenantId === tenantId) {
        throw new UserError('NAME_TAKEN', `The ${kind.name} name "${name}" is already registered.`, 'name');
      }
      const row = await tx.capability.create({
        data: {
          ...identity,
          settings: encodeJson(settings),
          secrets: sealer.seal(identity, { secrets, registration }),
        },
      });
      if (shadowed) await refuseBreak(tx, kind, shadowed, row);
      return row;
    },

    async update(tx, kind, { id, kind: kindName, name }, changes) {
      await lockNames(tx, [{ kind: kindName, name }], 'change');
      const before = await tx.capability.findUnique({ where: { id } });
      if (!before) throw new UserError('NOT_FOUND', `There is no such ${kindName}.`);
      const sealed = sealer.unseal(before);
      const registration = amend(sealed.registration, { ...changes });
      const definition = await define(tx, before.tenantId, kind, registration);
      const former = { name, settings: decodeJson(before.settings), secrets: sealed.secrets };
      requireCredentialsAgain(kind, [former, definition], { ...changes }, registration);

      const secrets = sealer.seal(before, { secrets: definition.secrets, registration });
      const after = await tx.capability.update({
        where: { id },
        data: { settings: encodeJson(definition.settings), secrets },
      });
      await refuseBreak(tx, kind, before, after);
      return after;
    },

    preview(kind, row, changes) {
      const sealed = sealer.unseal(row);
      const registration = amend(sealed.registration, { ...changes });
      const definition = kind.define(registration, { limits, global: row.tenantId === null });
      const former = { name: row.name, settings: decodeJson(row.settings), secrets: sealed.secrets };
      requireCredentialsAgain(kind, [former, definition], { ...changes }, registration);
      return definition;
    },

    async remove(tx, row) {
      await lockNames(tx, [row], 'change');
      await refuseWhileUsed(tx, kinds, row, 'deleted');
      await tx.capability.deleteMany({ where: { id: row.id } });
    },
  };
}

/** Schemas and headers are replaced whole. Only the inputs that group settings, such as `http`, are amended by key. */
function amend(registration: Registration, changes: Registration): Registration {
  const amended = Object.entries(changes).map(([key, value]) => {
    const before = registration[key];
    const isGroup = isJsonObject(before) && isJsonObject(value) && !/Schema$|^headers$/.test(key);
    return [key, isGroup ? { ...before, ...value } : value] as const;
  });
  return { ...registration, ...Object.fromEntries(amended.filter(([, value]) => value !== undefined)) };
}

function requireCredentialsAgain(
  { credentials }: Kind,
  [before, after]: [Definition<unknown, unknown>, Definition<unknown, unknown>],
  changes: Registration,
  registration: Registration,
): void {
  if (!credentials || credentials.sentTo(before) === credentials.sentTo(after)) return;
  const valueAt = (source: Registration, path: string) =>
    path.split('.').reduce<unknown>((value, key) => (isJsonObject(value) ? value[key] : undefined), source);
  const carried = credentials.keys.find((key) => valueAt(registration, key) && valueAt(changes, key) === undefined);
  if (carried === undefined) return;
  throw new UserError('INPUT_INVALID', `The server changes, so give \`${carried}\` again, or null for none.`, carried);
}
