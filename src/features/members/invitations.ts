import { authorize } from '../../access/ability.js';
import { requireHolding, tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { newSecret } from '../../access/credentials.js';
import { hashPassword, requirePassword } from '../../access/passwords.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import type { Invitation } from '../../db/database.js';
import { matching, notFound, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { changeAccess, resolveGrant } from '../roles/granting.js';
import { asMember, findInvitation } from './before-sign-in.js';
import { type SignedIn, openSession } from './sessions.js';
import { requireWorkspace } from '../workspaces/workspaces.js';
import { requireEmail, stillVouches } from './members.js';

export type { Invitation };

const alreadyMember = (email: string, path: string) =>
  new UserError('ALREADY_EXISTS', `There is already a member with the email "${email}".`, path);

export async function createInvitation(
  ctx: RequestContext,
  { role, workspaceId = null, ...input }: { email: string; role: string; workspaceId?: string | null },
): Promise<{ invitation: Invitation; token: string }> {
  authorize(ctx.actor, 'create', 'Member');
  const offer = { email: requireEmail(input.email, 'email'), role, workspaceId };
  const { secret, secretHash } = newSecret('invitation');
  const createdAt = ctx.clock.now();
  const expiresAt = new Date(createdAt.getTime() + ctx.limits.invitationMs);
  const issue = { id: newId('inv'), tenantId: tenantIdOf(ctx.actor), invitedBy: ctx.actor.id, createdAt, expiresAt };

  return changeAccess(ctx, async (tx) => {
    if (workspaceId !== null) await requireWorkspace(ctx, tx, workspaceId);
    requireHolding(ctx.actor, await resolveGrant(tx, offer));
    if (await tx.member.findFirst({ where: { email: offer.email, removedAt: null } })) {
      throw alreadyMember(offer.email, 'email');
    }
    const invitation = await tx.invitation.create({ data: { ...offer, ...issue, secretHash } });
    await recordAudit(ctx, tx, 'invitation.created', invitation, offer);
    return { invitation, token: secret };
  });
}

export function listInvitations(ctx: RequestContext, page: PageRequest): Promise<Page<Invitation>> {
  authorize(ctx.actor, 'create', 'Member');
  return newestFirst(ctx, page, [{ expiresAt: { gt: ctx.clock.now() } }], (tx, query) => tx.invitation.findMany(query));
}

export function revokeInvitation(ctx: RequestContext, { invitationId }: { invitationId: string }): Promise<Invitation> {
  authorize(ctx.actor, 'create', 'Member');
  const where = { id: matching(invitationId), expiresAt: { gt: ctx.clock.now() } };
  return changeAccess(ctx, async (tx) => {
    const invitation = (await tx.invitation.findFirst({ where })) ?? notFound('invitation', 'invitationId');
    requireHolding(ctx.actor, await resolveGrant(tx, invitation), 'take away');
    await tx.invitation.deleteMany({ where });
    await recordAudit(ctx, tx, 'invitation.revoked', invitation, { email: invitation.email });
    return invitation;
  });
}

/** Makes the member and signs them in. Other invitations to the same email go with this one. */
export async function acceptInvitation(
  ctx: RequestContext,
  { token, name, password }: { token: string; name: string; password: string },
): Promise<SignedIn> {
  requireName(name, 'name');
  requirePassword(password, 'password');
  const message = 'This invitation is unknown, used, expired or revoked. Ask for a new one.';
  const invalid = new UserError('TOKEN_INVALID', message, 'token');
  const invitation = await findInvitation(ctx, token);
  if (!invitation) throw invalid;
  const { id: invitationId, tenantId, email, role, workspaceId, invitedBy } = invitation;
  const passwordHash = await hashPassword(ctx, password);
  const data = { id: newId('mem'), tenantId, email, name, passwordHash, createdAt: ctx.clock.now() };

  const own = asMember(ctx, data);
  return changeAccess(own, async (tx) => {
    if ((await tx.invitation.deleteMany({ where: { id: invitationId } })).count === 0) throw invalid;
    if (!(await stillVouches(own, tx, invitedBy, [await resolveGrant(tx, invitation)]))) throw invalid;

    const [member] = await tx.member.createManyAndReturn({ data, skipDuplicates: true });
    if (!member) throw alreadyMember(email, 'token');
    await tx.memberGrant.create({
      data: { id: newId('grt'), tenantId, memberId: member.id, role, workspaceId, source: 'MANUAL' },
    });
    await tx.invitation.deleteMany({ where: { email } });
    await recordAudit(own, tx, 'member.joined', member, { email, role, workspaceId, invitationId, invitedBy });
    return openSession(own, tx, member);
  });
}
