import { decodeJson } from '../../base/json.js';
import type { Capability, Transaction } from '../../db/database.js';
import type { Kind, Reference, Signature } from './kind.js';
import { capabilityName } from './registration.js';

/** What the checks know of a tenant's capabilities. */
export interface Catalogue {
  /** Only for the references that were loaded. */
  find(kind: string, name: string): Signature | undefined;
  names(kind: string): string[];
}

/** Row-level security leaves `tx` the tenant's own capabilities and the global ones. */
export async function loadCatalogue(
  tx: Transaction,
  kinds: readonly Kind[],
  provided: readonly Capability[],
  references: readonly Reference[],
): Promise<Catalogue> {
  const kind = { in: [...new Set(references.map((reference) => reference.kind))] };
  const names = references.map(({ name }) => name).filter((name) => capabilityName.safeParse(name).success);
  const all = await tx.capability.findMany({ where: { kind }, select: { kind: true, name: true } });
  const referenced = await tx.capability.findMany({
    where: { kind, name: { in: [...new Set(names)] } },
    select: { kind: true, name: true, settings: true },
    // A tenant's own comes later, and so replaces the global one.
    orderBy: { tenantId: { sort: 'asc', nulls: 'first' } },
  });
  const signatures = new Map(
    [...provided, ...referenced].map((row) => [
      `${row.kind} ${row.name}`,
      kinds.find(({ name }) => name === row.kind)?.describe?.(decodeJson(row.settings)) ?? {},
    ]),
  );

  return {
    find: (wanted, name) => signatures.get(`${wanted} ${name}`),
    names: (wanted) =>
      [...new Set([...provided, ...all].filter((row) => row.kind === wanted).map((row) => row.name))].toSorted(),
  };
}
