import { z } from 'zod';
import { authorize } from '../../access/ability.js';
import { type Grant, lacking, permissionsOf, requireHolding } from '../../access/actor.js';
import { selectGrants } from '../../access/holders.js';
import { UserError } from '../../base/errors.js';
import type { Member, Prisma, Transaction } from '../../db/database.js';
import { containing, isName, matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inOrder } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

export type { Member };

interface MemberFilter {
  search?: string | null;
  role?: string | null;
  workspaceId?: string | null;
  removed?: boolean | null;
}

export function requireEmail(text: string, path: string): string {
  const email = isName(text) && text.trim().toLowerCase();
  if (email && z.regexes.unicodeEmail.test(email)) return email;
  throw new UserError('INPUT_INVALID', `\`${path}\` must be an email address of up to 255 characters.`, path);
}

export async function requireMember(tx: Transaction, id: string): Promise<Member> {
  const member = await tx.member.findFirst({ where: { id: matching(id), removedAt: null } });
  return member ?? notFound('member', 'memberId');
}

/** Nobody takes over, or shuts out, a member who holds more than they do. */
export async function requireHoldingAllOf(ctx: RequestContext, tx: Transaction, memberId: string, deed: string) {
  for (const grant of await selectGrants(tx, memberId, ctx.clock.now())) {
    requireHolding(ctx.actor, grant, `${deed} a member who holds`);
  }
}

/** Whoever issued a token has seen it, so it works only while they manage members and hold all that it opens. */
export async function stillVouches(
  { clock }: RequestContext,
  tx: Transaction,
  issuerId: string,
  opened: readonly Grant[],
): Promise<boolean> {
  const grants = await selectGrants(tx, issuerId, clock.now());
  return (
    permissionsOf(grants).includes('members.manage') && opened.every((grant) => lacking({ grants }, grant).length === 0)
  );
}

export function findMember(ctx: RequestContext, id: string): Promise<Member | null> {
  authorize(ctx.actor, 'read', 'Member');
  return ctx.transaction((tx) => tx.member.findFirst({ where: { id: matching(id) } }));
}

export function listMembers(
  ctx: RequestContext,
  { search, role, workspaceId, removed, ...page }: PageRequest & MemberFilter,
): Promise<Page<Member>> {
  authorize(ctx.actor, 'read', 'Member');
  const conditions: Prisma.MemberWhereInput[] = [{ removedAt: removed ? { not: null } : null }];
  if (search) {
    const text = containing(search, 'search');
    conditions.push({ OR: [{ email: text }, { name: text }] });
  }
  if (role || workspaceId) {
    const there = workspaceId && { OR: [{ workspaceId: null }, { workspaceId: matching(workspaceId) }] };
    conditions.push({ grants: { some: { ...(role && { role: matching(role) }), ...there } } });
  }
  return newestFirst(ctx, page, conditions, (tx, query) => tx.member.findMany(query));
}

export const loadMember = defineLoader(async (_, tx, ids: string[]) =>
  inOrder(ids, await tx.member.findMany({ where: { id: { in: ids } } })),
);
