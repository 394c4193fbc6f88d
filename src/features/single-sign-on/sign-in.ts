import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { RequestContext } from '../context.js';
import { changeAccess } from '../roles/granting.js';
import { asMember, findTenantId } from '../members/before-sign-in.js';
import { type SignedIn, openSession } from '../members/sessions.js';
import { admitMember, syncGrants } from './membership.js';
import { selectProvider } from './provider.js';

const ATTEMPT_MS = 10 * 60_000;

export async function startOidc(
  ctx: RequestContext,
  { tenant }: { tenant: string },
): Promise<{ url: string; ticket: string }> {
  const tenantId = await findTenantId(ctx, tenant);
  const provider = tenantId && (await ctx.db.withTenant(tenantId, (tx) => tx.oidcProvider.findFirst()));
  if (!provider) throw new UserError('NOT_FOUND', 'There is no such tenant, or it has no single sign-on.', 'tenant');
  return ctx.capabilities.oidc.begin(provider, new Date(ctx.clock.now().getTime() + ATTEMPT_MS));
}

/** The ticket alone names the tenant, so nothing that a provider says can lead into another. */
export async function finishOidc(
  ctx: RequestContext,
  { ticket, callbackUrl }: { ticket: string; callbackUrl: string },
): Promise<SignedIn> {
  const { oidc } = ctx.capabilities;
  const message = 'This sign-in is unknown, used or expired, or began in another browser. Start again.';
  const stale = new UserError('TOKEN_INVALID', message, 'ticket');
  const attempt = oidc.openTicket(ticket);
  const requireUnexpired = (expiresAt: number) => {
    if (expiresAt <= ctx.clock.now().getTime()) throw stale;
  };
  if (!attempt) throw stale;
  const { tenantId, providerId, state, expiresAt } = attempt;
  requireUnexpired(expiresAt);

  const provider = await ctx.db.withTenant(tenantId, async (tx) =>
    (await tx.usedState.count({ where: { state } })) > 0
      ? null
      : tx.oidcProvider.findFirst({ where: { id: providerId } }),
  );
  if (!provider) throw stale;
  const callback = URL.parse(callbackUrl);
  if (!callback || callback.origin + callback.pathname !== provider.redirectUri) {
    throw new UserError('INPUT_INVALID', "`callbackUrl` is not at this tenant's redirect address.", 'callbackUrl');
  }
  if (callback.searchParams.get('state') !== state) throw stale;
  const identity = await oidc.complete(provider, attempt, callback);

  return changeAccess(asMember(ctx, { id: providerId, tenantId }), async (tx) => {
    const current = await selectProvider(tx);
    const data = { tenantId, state, expiresAt: new Date(expiresAt) };
    const { count } = await tx.usedState.createMany({ data, skipDuplicates: true });
    if (count === 0 || current?.id !== providerId) throw stale;
    // Once expired, an earlier use of the state may have been swept.
    requireUnexpired(expiresAt);

    const groups = new Set(identity.groups);
    const mapped = current.mappings.filter(({ group }) => groups.has(group));
    const member = await admitMember(ctx, tx, { ...identity, tenantId, mayJoin: mapped.length > 0 });
    const own = asMember(ctx, member);
    await syncGrants(own, tx, member, mapped);
    const signedIn = await openSession(own, tx, member);
    await recordAudit(own, tx, 'member.signedIn', member, { sessionId: signedIn.sessionId, providerId });
    return signedIn;
  });
}
