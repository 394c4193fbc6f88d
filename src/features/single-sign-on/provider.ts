import { authorize } from '../../access/ability.js';
import { type Actor, requireHolding, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { recheckSubscriptions } from '../../access/revocation.js';
import { grantOf } from '../../access/roles.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { GroupMapping, OidcProvider, Transaction } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { changeAccess, requireAnotherAdmin, resolveGrant } from '../roles/granting.js';
import { type ProviderInput, checkProvider } from './provider-input.js';

export type { GroupMapping };
export type Provider = OidcProvider & { mappings: GroupMapping[] };
type Mapping = Pick<GroupMapping, 'group' | 'role' | 'workspaceId'>;

export function selectProvider(tx: Transaction): Promise<Provider | null> {
  return tx.oidcProvider.findFirst({ include: { mappings: { orderBy: { id: 'asc' } } } });
}

/** Whoever chooses the provider can have it vouch for any member and any group, so they must hold everything. */
function requireEverything(actor: Actor): string {
  authorize(actor, 'edit', 'Tenant');
  requireHolding(actor, grantOf('admin', null), 'entrust to a provider');
  return tenantIdOf(actor);
}

export function readProvider(ctx: RequestContext): Promise<Provider | null> {
  requireEverything(ctx.actor);
  return ctx.transaction(selectProvider);
}

export async function setProvider(ctx: RequestContext, input: ProviderInput): Promise<Provider> {
  const tenantId = requireEverything(ctx.actor);
  const { oidc } = ctx.capabilities;
  const { slug } = await ctx.transaction((tx) => tx.tenant.findUniqueOrThrow({ where: { id: tenantId } }));
  const { mappings, ...settings } = checkProvider(input, slug, ctx.limits);
  const discovered = await oidc.discover(tenantId, settings.issuer);

  return changeAccess(ctx, async (tx) => {
    await requireTargets(tx, mappings);
    const before = await selectProvider(tx);
    const kept = before?.issuer === discovered.issuer ? before : undefined;
    const { clientSecret } = input;
    if (clientSecret === undefined && before?.sealedSecret && !kept) {
      const message = 'The stored secret is not sent to another issuer. Give `clientSecret`, or null for none.';
      throw new UserError('INPUT_INVALID', message, 'clientSecret');
    }
    if (before) await (kept ? withdrawUnmapped(tx, kept, mappings) : unlinkMembers(ctx, tx, 'issuer'));

    const id = kept?.id ?? newId('idp');
    const sealedSecret = clientSecret
      ? oidc.sealSecret(clientSecret, id)
      : clientSecret === null
        ? null
        : kept?.sealedSecret;
    await tx.oidcProvider.deleteMany();
    const provider = await tx.oidcProvider.create({
      data: { ...settings, ...discovered, id, tenantId, sealedSecret, updatedAt: ctx.clock.now() },
    });
    const rows = mappings.map((mapping) => ({ ...mapping, id: newId('map'), tenantId, providerId: id }));
    await tx.groupMapping.createMany({ data: rows });
    await recordAudit(ctx, tx, 'oidcProvider.set', provider, { ...settings, mappings });
    recheckSubscriptions(tx, tenantId);
    return { ...provider, mappings: rows };
  });
}

export function deleteProvider(ctx: RequestContext, { providerId }: { providerId: string }): Promise<string> {
  const tenantId = requireEverything(ctx.actor);
  const where = { id: matching(providerId) };
  return changeAccess(ctx, async (tx) => {
    const provider = (await tx.oidcProvider.findFirst({ where })) ?? notFound('provider', 'providerId');
    await unlinkMembers(ctx, tx, 'providerId');
    await tx.oidcProvider.deleteMany({ where });
    await recordAudit(ctx, tx, 'oidcProvider.deleted', provider, { issuer: provider.issuer });
    recheckSubscriptions(tx, tenantId);
    return provider.id;
  });
}

async function requireTargets(tx: Transaction, mappings: Mapping[]): Promise<void> {
  const ids = mappings.flatMap(({ workspaceId }) => (workspaceId === null ? [] : matching(workspaceId).in));
  const workspaces = await tx.workspace.findMany({ where: { id: { in: ids }, deletedAt: null } });
  const places = new Set([null, ...workspaces.map(({ id }) => id)]);
  const roles = new Set<string>();
  for (const [index, mapping] of mappings.entries()) {
    if (!places.has(mapping.workspaceId)) notFound('workspace', `mappings.${index}.workspaceId`);
    if (!roles.has(mapping.role)) await resolveGrant(tx, mapping, `mappings.${index}.role`);
    roles.add(mapping.role);
  }
}

/** Groups are not stored, so whoever had the role through another group too gets it back at their next sign-in. */
async function withdrawUnmapped(tx: Transaction, before: Provider, mappings: Mapping[]): Promise<void> {
  const keyOf = ({ group, role, workspaceId }: Mapping) => JSON.stringify([group, role, workspaceId]);
  const remaining = new Set(mappings.map(keyOf));
  const dropped = before.mappings.filter((mapping) => !remaining.has(keyOf(mapping)));
  if (dropped.length === 0) return;
  const OR = dropped.map(({ role, workspaceId }) => ({ role, workspaceId }));
  await tx.memberGrant.deleteMany({ where: { source: 'PROVIDER', OR } });
}

/** Nothing that a provider vouched for outlasts it, but for the session that is making the change. */
async function unlinkMembers(ctx: RequestContext, tx: Transaction, path: string): Promise<void> {
  const linked = { oidcSubject: { not: null }, removedAt: null };
  await tx.session.deleteMany({ where: { member: linked, id: { not: ctx.actor.credentialId } } });
  await tx.memberGrant.deleteMany({ where: { source: 'PROVIDER' } });
  await tx.member.updateMany({ where: linked, data: { oidcSubject: null } });
  await requireAnotherAdmin(ctx, tx, 'provider', path);
}
