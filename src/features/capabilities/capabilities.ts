import { authorize, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import type { Action } from '../../access/permissions.js';
import { UserError } from '../../base/errors.js';
import { type Json, decodeJson } from '../../base/json.js';
import type { Kind } from '../../capabilities/registry/kind.js';
import type { Capability, Transaction } from '../../db/database.js';
import { matching, notFound, requireJson, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

/** A capability as the API shows it: never its secrets. */
export type Registered<Settings> = Settings & Pick<Capability, 'id' | 'name' | 'createdAt'> & { global: boolean };

export function present<Settings>(_: Kind<Settings>, row: Capability): Registered<Settings> {
  const { id, name, createdAt, tenantId, settings } = row;
  return { ...decodeJson<Settings>(settings), id, name, createdAt, global: tenantId === null };
}

/** Ids of this kind are given under `${kind}Id`. Only its owner may change a capability, so only the operator a global one. */
export async function requireCapability(
  ctx: RequestContext,
  tx: Transaction,
  kind: Kind,
  id: string,
  action: Action,
): Promise<Capability> {
  authorize(ctx.actor, action, 'Capability');
  const provided = ctx.capabilities.provided.find((row) => row.kind === kind.name && row.id === id);
  if (provided && action !== 'edit' && action !== 'delete') return provided;
  if (provided) {
    throw new UserError(
      'INPUT_INVALID',
      `The ${kind.name} "${provided.name}" comes with the code, and changes only with it.`,
      `${kind.name}Id`,
    );
  }
  const where = { id: matching(id), kind: kind.name, AND: reach(ctx.actor, 'see', 'Capability') };
  const row = (await tx.capability.findFirst({ where })) ?? notFound(kind.name, `${kind.name}Id`);
  authorize(ctx.actor, action, 'Capability', row);
  return row;
}

export async function listCapabilities<Settings>(
  ctx: RequestContext,
  kind: Kind<Settings>,
  request: PageRequest,
): Promise<Page<Registered<Settings>>> {
  const conditions = [{ kind: kind.name }, reach(ctx.actor, 'see', 'Capability')];
  const page = await newestFirst(ctx, request, conditions, async (tx, query) => [
    ...(await tx.capability.findMany(query)),
    // Their ids sort below every stored one.
    ...ctx.capabilities.provided
      .filter((row) => row.kind === kind.name && (!request.after || row.id < request.after))
      .toSorted((a, b) => (a.id < b.id ? 1 : -1)),
  ]);
  return { ...page, nodes: page.nodes.map((row) => present(kind, row)) };
}

/** The operator has no tenant, so what it registers is global. */
export async function registerCapability<Settings>(
  ctx: RequestContext,
  kind: Kind<Settings>,
  registration: { name: string },
): Promise<Registered<Settings>> {
  authorize(ctx.actor, 'create', 'Capability');
  return ctx.transaction(async (tx) => present(kind, await addCapability(ctx, tx, kind, registration)));
}

/** For a caller that has authorised. */
export async function addCapability(
  ctx: RequestContext,
  tx: Transaction,
  kind: Kind,
  registration: { name: string },
): Promise<Capability> {
  const name = requireName(registration.name, 'name');
  requireWithinLimits(ctx, registration);
  const row = await ctx.capabilities.registry.add(tx, ctx.actor.tenantId, kind, registration);
  await recordAudit(ctx, tx, `${kind.name}.registered`, row, { name });
  return row;
}

/** `follow` does what the change entails, in its transaction. */
export function updateCapability<Settings>(
  ctx: RequestContext,
  kind: Kind<Settings>,
  id: string,
  changes: object,
  follow?: (tx: Transaction, updated: Capability) => Promise<void>,
): Promise<Registered<Settings>> {
  return ctx.transaction(async (tx) => {
    const row = await requireCapability(ctx, tx, kind, id, 'edit');
    requireWithinLimits(ctx, changes);
    const updated = await ctx.capabilities.registry.update(tx, kind, row, changes);
    await follow?.(tx, updated);
    await recordAudit(ctx, tx, `${kind.name}.updated`, row, { name: row.name, changed: Object.keys(changes) });
    return present(kind, updated);
  });
}

/** Gives the id. */
export function deleteCapability(ctx: RequestContext, kind: Kind, id: string): Promise<string> {
  return ctx.transaction(async (tx) => {
    const row = await requireCapability(ctx, tx, kind, id, 'delete');
    await ctx.capabilities.registry.remove(tx, row);
    await recordAudit(ctx, tx, `${kind.name}.deleted`, row, { name: row.name });
    return row.id;
  });
}

function requireWithinLimits({ limits }: RequestContext, input: object): void {
  for (const [key, value] of Object.entries(input)) requireJson((value ?? null) as Json, key, limits);
}
