import { UserError } from '../../base/errors.js';
import { decodeJson } from '../../base/json.js';
import type { Capability, Transaction } from '../../db/database.js';
import type { Kind, Reference } from './kind.js';
import { capabilityName } from './registration.js';

const MOST_NAMED = 10;

/**
 * Makes a change to a capability and a publish that names it take turns, so that neither misses the other. It goes by
 * name, since a tenant's new capability can take the place of a global one.
 */
export async function lockNames(
  tx: Transaction,
  references: readonly Reference[],
  to: 'use' | 'change',
): Promise<void> {
  const keys = references
    .filter(({ name }) => capabilityName.safeParse(name).success)
    .map(({ kind, name }) => `capability ${kind} ${name}`)
    .toSorted();
  if (keys.length === 0) return;
  await (to === 'use'
    ? tx.$executeRaw`SELECT pg_advisory_xact_lock_shared(hashtextextended(key, 0)) FROM unnest(${keys}::text[]) key`
    : tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(key, 0)) FROM unnest(${keys}::text[]) key`);
}

/** Notes what a program names, and what the programs of its children do. */
export async function recordUses(
  tx: Transaction,
  { tenantId, programId }: { tenantId: string; programId: string },
  references: readonly Reference[],
  childProgramIds: string[],
): Promise<void> {
  const inherited =
    childProgramIds.length === 0 ? [] : await tx.programUse.findMany({ where: { programId: { in: childProgramIds } } });
  const data = [...references, ...inherited].map(({ kind, name }) => ({ tenantId, programId, kind, name }));
  if (data.length > 0) await tx.programUse.createMany({ data, skipDuplicates: true });
}

/** The operator may not read tenants' workflows, so for a global capability the refusal only counts its users. */
export async function refuseWhileUsed(
  tx: Transaction,
  kinds: readonly Kind[],
  capability: Capability,
  change: string,
): Promise<void> {
  const { kind, name, tenantId } = capability;
  const owners = tenantId ? [] : await tx.capability.findMany({ where: { kind, name }, select: { tenantId: true } });
  const shadowing = owners.flatMap((owner) => owner.tenantId ?? []);
  const program = { uses: { some: { kind, name, tenantId: tenantId ?? { notIn: shadowing } } } };

  const versions = await tx.version.findMany({
    where: { program },
    select: { id: true, number: true, workflow: { select: { key: true, liveVersionId: true, canaryVersionId: true } } },
  });
  const live = versions.filter(({ id, workflow }) => [workflow.liveVersionId, workflow.canaryVersionId].includes(id));
  const unfinished = { program, finishedAt: null };
  const runs = await tx.run.findMany({
    where: unfinished,
    select: { id: true },
    orderBy: { id: 'asc' },
    take: MOST_NAMED,
  });
  const needing = (await selectNeeding(tx, kinds, capability)).filter(await selectAffected(tx, capability));

  const groups = [
    {
      noun: 'live version',
      count: live.length,
      names: live.map(({ number, workflow }) => `${workflow.key} ${number}`),
    },
    { noun: 'unfinished run', count: await tx.run.count({ where: unfinished }), names: runs.map(({ id }) => id) },
    { noun: 'other capability', count: needing.length, names: needing.map((row) => `${row.kind} ${row.name}`) },
  ].filter(({ count }) => count > 0);
  if (groups.length === 0) return;

  const users = groups.map(({ noun, count, names }) => {
    const counted = `${count} ${count === 1 ? noun : `${noun.replace(/y$/, 'ie')}s`}`;
    const named = [...names.slice(0, MOST_NAMED), ...(count > MOST_NAMED ? ['…'] : [])].join(', ');
    return tenantId ? `${counted} (${named})` : counted;
  });
  throw new UserError('IN_USE', `The ${kind} "${name}" cannot be ${change}: it is used by ${users.join(' and ')}.`);
}

/** Refuses a change that is harmless to workflows, but not to a capability of a kind that has `brokenBy`. */
export async function refuseWhileReliedOn(
  tx: Transaction,
  kinds: readonly Kind[],
  before: Capability,
  after: Capability,
): Promise<void> {
  const { kind, name, tenantId } = after;
  for (const other of kinds) {
    const broken = other.brokenBy?.(decodeJson(before.settings), decodeJson(after.settings));
    if (!broken) continue;
    const affects = await selectAffected(tx, after);
    const relying = (await selectNeeding(tx, [other], after)).filter(affects);
    if (relying.length === 0) continue;
    const names = relying.slice(0, MOST_NAMED).map((row) => `${row.kind} ${row.name}`);
    const users = tenantId ? names.join(', ') : `${relying.length} of the kind ${other.name}`;
    throw new UserError('IN_USE', `The ${kind} "${name}" cannot be changed so that ${broken}: it is used by ${users}.`);
  }
}

/** Tells the rows of those tenants for which the name stands for this capability. */
async function selectAffected(tx: Transaction, { kind, name, tenantId }: Capability) {
  const owners = tenantId ? [] : await tx.capability.findMany({ where: { kind, name }, select: { tenantId: true } });
  const shadowing = new Set<string | null>(owners.flatMap((owner) => owner.tenantId ?? []));
  return (row: { tenantId: string | null }) => (tenantId ? row.tenantId === tenantId : !shadowing.has(row.tenantId));
}

async function selectNeeding(tx: Transaction, kinds: readonly Kind[], { kind, name }: Reference) {
  const needy = kinds.filter((other) => other.uses !== undefined);
  const rows = await tx.capability.findMany({
    where: { kind: { in: needy.map((other) => other.name) } },
    omit: { secrets: true },
  });
  return rows.filter((row) => {
    const needed = needy.find((other) => other.name === row.kind)?.uses?.(decodeJson(row.settings)) ?? [];
    return needed.some((reference) => reference.kind === kind && reference.name === name);
  });
}
