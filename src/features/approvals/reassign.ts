/** A reassignment changes who is asked and nothing else: the quorum, `excludeStarter` and earlier decisions stay. */
import { authorize, reach } from '../../access/ability.js';
import { grantsIn, permissionsOf } from '../../access/actor.js';
import { recordAudit } from '../../access/audit.js';
import { selectGrants } from '../../access/holders.js';
import { UserError } from '../../base/errors.js';
import type { Transaction } from '../../db/database.js';
import { MAX_ASSIGNEES } from '../../nodes/assignees.js';
import { requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { entriesFor } from '../open-approvals.js';
import { resolveGrant } from '../roles/granting.js';
import { type Approval, excludedFrom } from './approvals.js';
import { fromEntries, selectUserIds, toEntries } from './assignees.js';
import { announce } from './changes.js';
import { type Locked, lockOpenApproval, lockOwnApproval, requireUndecided, reread } from './lock.js';

interface ReassignInput {
  approvalId: string;
  roles?: string[] | null;
  users?: string[] | null;
}

/** Replaces all of the assignees. */
export function reassignApproval(ctx: RequestContext, input: ReassignInput): Promise<Approval> {
  const managed = reach(ctx.actor, 'edit', 'Approval');
  const [roles, users] = [input.roles ?? [], input.users ?? []];
  if (roles.length + users.length > MAX_ASSIGNEES) {
    throw new UserError('LIMIT_EXCEEDED', `An approval can have at most ${MAX_ASSIGNEES} assignees.`, 'users');
  }

  return ctx.transaction(async (tx) => {
    const locked = await lockOpenApproval(ctx, tx, input.approvalId, managed);
    for (const role of new Set(roles)) await resolveGrant(tx, { role, workspaceId: null }, 'roles');
    const userIds = await requireDeciders(ctx, tx, locked.approval, users, 'users');
    const assignees = toEntries(roles, [...userIds.keys()], userIds);
    await recordAudit(ctx, tx, 'approval.reassigned', locked.approval, {
      runId: locked.run.id,
      roles,
      users: [...userIds.values()],
    });
    return assign(ctx, tx, locked, { assignees, handedOverBy: [] }, 'users');
  });
}

/** Gives the actor's own place to one other user, so an assignee can neither add deciders nor remove any. */
export function handOverApproval(ctx: RequestContext, input: { approvalId: string; user: string }): Promise<Approval> {
  const { actor } = ctx;
  authorize(actor, 'decide', 'Approval');

  return ctx.transaction(async (tx) => {
    const locked = await lockOwnApproval(ctx, tx, input.approvalId);
    const { approval } = locked;
    const [to = ''] = (await requireDeciders(ctx, tx, approval, [input.user], 'user')).values();
    if (to === actor.id) throw new UserError('INPUT_INVALID', '`user` must be someone else.', 'user');
    requireUndecided(locked, to, `"${input.user}"`, 'user');

    const own: string[] = entriesFor(actor);
    const assignees = [...new Set([...approval.assignees.filter((entry) => !own.includes(entry)), `user:${to}`])];
    const handedOverBy = [...approval.handedOverBy.filter((id) => id !== to), actor.id];
    await recordAudit(ctx, tx, 'approval.handedOver', approval, { runId: approval.runId, user: to });
    return assign(ctx, tx, locked, { assignees, handedOverBy }, 'user');
  });
}

/** The ids of these users, by their names in lower case. Each has to be able to decide the approval. */
async function requireDeciders(
  { clock }: RequestContext,
  tx: Transaction,
  approval: Approval,
  users: string[],
  path: string,
): Promise<Map<string, string>> {
  const names = new Set(users.map((user) => requireName(user, path).trim().toLowerCase()));
  const known = await selectUserIds(tx, [...names]);
  const deciders = new Map<string, string>();
  for (const name of names) {
    const id = known.get(name);
    const grants = id ? await selectGrants(tx, id, clock.now()) : [];
    if (!id || !permissionsOf(grantsIn({ grants }, approval.workspaceId)).includes('approvals.decide')) {
      const message = `"${name}" is not a member or a key that may decide approvals in this workspace.`;
      throw new UserError('INPUT_INVALID', message, path);
    }
    if (excludedFrom(approval).includes(id)) {
      throw new UserError('STARTER_EXCLUDED', `"${name}" started this run, so someone else has to decide.`, path);
    }
    deciders.set(name, id);
  }
  return deciders;
}

async function assign(
  ctx: RequestContext,
  tx: Transaction,
  locked: Locked,
  change: Pick<Approval, 'assignees' | 'handedOverBy'>,
  path: string,
): Promise<Approval> {
  requireQuorum(locked, change.assignees, path);
  const { id, assignees, formerAssignees } = locked.approval;
  const former = [...new Set([...formerAssignees, ...assignees])];
  await tx.approval.updateMany({ where: { id }, data: { ...change, formerAssignees: former } });
  announce(tx, 'REASSIGNED', locked.approval);
  return reread(ctx, tx, id);
}

/** Only users can be counted: who holds a role may change at any time. */
function requireQuorum({ approval, decisions }: Locked, assignees: string[], path: string): void {
  const { anyone, roles, userIds, unknownUsers } = fromEntries(assignees);
  if (anyone || roles.length > 0) return;
  const deciders = new Set([...userIds, ...unknownUsers, ...decisions.map(({ decidedBy }) => decidedBy)]);
  for (const id of excludedFrom(approval)) deciders.delete(id);
  if (deciders.size >= approval.quorum) return;
  const message = `The quorum is ${approval.quorum}, and this would leave ${deciders.size} to make it.`;
  throw new UserError('QUORUM_UNREACHABLE', message, path);
}
