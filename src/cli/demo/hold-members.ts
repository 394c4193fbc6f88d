import { randomBytes } from 'node:crypto';
import { tenantIdOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { hashPassword } from '../../access/passwords.js';
import { newId } from '../../base/ids.js';
import type { Member, Transaction } from '../../db/database.js';
import type { RequestContext } from '../../features/context.js';
import { readKey, replaceKey } from '../keys.js';

const MEMBERS = [
  { role: 'admin', email: 'admin@example.com', name: 'Admin' },
  { role: 'approver', email: 'approver@example.com', name: 'Approver' },
  { role: 'viewer', email: 'viewer@example.com', name: 'Viewer' },
];

export interface DemoMembers {
  /** Of those whom the password signs in. */
  emails: string[];
  password: string;
}

/** Each is made once: one who was removed, or given other roles or another password, stays so. */
export async function holdMembers(ctx: RequestContext, passwordFile: string): Promise<DemoMembers> {
  const kept = readKey(passwordFile);
  const password = kept || randomBytes(12).toString('base64url');
  const where = { email: { in: MEMBERS.map(({ email }) => email) } };
  const known = await ctx.transaction((tx) => tx.member.findMany({ where }));
  const missing = MEMBERS.filter(({ email }) => !known.some((member) => member.email === email));
  // Hashing is slow on purpose, so a start that has nothing to store does none.
  const passwordHash = !kept || missing.length > 0 ? await hashPassword(ctx, password) : undefined;

  const members = await ctx.transaction(async (tx) => {
    for (const member of missing) await createMember(ctx, tx, { ...member, passwordHash });
    const holders = await withDemoPassword(tx, await tx.member.findMany({ where, orderBy: { email: 'asc' } }));
    const ids = holders.map(({ id }) => id);
    if (!kept) await tx.member.updateMany({ where: { id: { in: ids } }, data: { passwordHash } });
    return holders;
  });
  // Last, so that a start that is cut short leaves no file whose password nobody has.
  if (!kept) replaceKey(passwordFile, password);
  return { emails: members.map(({ email }) => email), password };
}

async function createMember(
  ctx: RequestContext,
  tx: Transaction,
  { role, ...person }: (typeof MEMBERS)[number] & { passwordHash?: string },
): Promise<void> {
  const tenantId = tenantIdOf(ctx.actor);
  const member = await tx.member.create({
    data: { ...person, id: newId('mem'), tenantId, createdAt: ctx.clock.now() },
  });
  await tx.memberGrant.create({ data: { id: newId('grt'), tenantId, memberId: member.id, role, source: 'MANUAL' } });
  await recordAudit(ctx, tx, 'member.created', member, { email: member.email, role });
}

/** The audit log tells who has chosen a password, without a hash to compute. */
async function withDemoPassword(tx: Transaction, members: Member[]): Promise<Member[]> {
  const chosen = await tx.auditEntry.findMany({
    where: {
      targetId: { in: members.map(({ id }) => id) },
      action: { in: ['member.joined', 'member.passwordChanged', 'member.passwordReset'] },
    },
  });
  return members.filter(({ id, passwordHash }) => passwordHash && !chosen.some(({ targetId }) => targetId === id));
}
