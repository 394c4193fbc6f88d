import { may, reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Decision, Prisma, Run, Transaction } from '../../db/database.js';
import { lockRun } from '../../engine/status.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { NO_APPROVALS, assignedTo, listing } from '../open-approvals.js';
import { type Approval, excludedFrom, selectApprovals, visibleTo } from './approvals.js';

export interface Locked {
  approval: Approval;
  run: Run;
  /** Oldest first. All of them approve, since a rejection closes it. */
  decisions: Decision[];
}

const reasons = {
  APPROVED: () => 'it has been approved',
  REJECTED: () => 'it has been rejected',
  OVERDUE: ({ dueAt }: Approval) => `it was due at ${dueAt?.toISOString()}`,
  CANCELLED: () => 'its step or its run has ended',
};

/**
 * An open approval, read under its run's row lock. Decisions, reassignments, the deadline and the run's end all take
 * that lock, so they happen one after the other.
 */
export async function lockOpenApproval(
  ctx: RequestContext,
  tx: Transaction,
  approvalId: string,
  known: Prisma.ApprovalWhereInput,
): Promise<Locked> {
  const where = { id: matching(approvalId), AND: known };
  const { id, runId } = (await tx.approval.findFirst({ where })) ?? notFound('approval', 'approvalId');
  const run = (await lockRun(tx, runId)) ?? notFound('approval', 'approvalId');
  const approval = await reread(ctx, tx, id);
  if (approval.status !== 'OPEN') refuseClosed(approval, approval.status);
  const decisions = await tx.decision.findMany({ where: { approvalId: id }, orderBy: { number: 'asc' } });
  return { approval, run, decisions };
}

/** An open approval that waits for the actor. Whoever could know of it otherwise is told why it does not. */
export async function lockOwnApproval(ctx: RequestContext, tx: Transaction, approvalId: string): Promise<Locked> {
  const { actor } = ctx;
  const ofReadableRun = may(actor, 'read', 'Run') ? { run: { is: reach(actor, 'read', 'Run') } } : NO_APPROVALS;
  const locked = await lockOpenApproval(ctx, tx, approvalId, {
    AND: reach(actor, 'decide', 'Approval'),
    OR: [visibleTo(actor), ofReadableRun, listing(actor, 'assignees'), listing(actor, 'formerAssignees')],
  });
  requireUndecided(locked, actor.id, 'You', 'approvalId');
  if ((await tx.approval.count({ where: { id: locked.approval.id, AND: assignedTo(actor) } })) === 0) {
    throw new UserError('NOT_ASSIGNEE', 'This approval is not assigned to you.', 'approvalId');
  }
  return locked;
}

/** Refuses someone whose decision could not count, whoever the assignees are. */
export function requireUndecided({ approval, decisions }: Locked, id: string, who: string, path: string): void {
  if (excludedFrom(approval).includes(id)) {
    throw new UserError('STARTER_EXCLUDED', `${who} started this run, so someone else has to decide.`, path);
  }
  if (decisions.some(({ decidedBy }) => decidedBy === id)) {
    throw new UserError('ALREADY_DECIDED', `${who} already decided this approval, and each decider counts once.`, path);
  }
}

export async function reread(ctx: RequestContext, tx: Transaction, id: string): Promise<Approval> {
  return required((await selectApprovals(ctx, tx, { where: { id } }))[0]);
}

export function refuseClosed(approval: Approval, status: keyof typeof reasons): never {
  const message = `This approval is no longer open: ${reasons[status](approval)}.`;
  throw new UserError('APPROVAL_CLOSED', message, 'approvalId');
}
