import { may, reach } from '../../access/ability.js';
import type { Actor } from '../../access/actor.js';
import { sortedBy } from '../../base/sorted-by.js';
import type { Prisma, Transaction } from '../../db/database.js';
import { unfinishedFamilies } from '../../engine/children.js';
import { matching } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader } from '../loader.js';
import { NO_APPROVALS, assignedTo, openApprovals } from '../open-approvals.js';

type Where = Prisma.ApprovalWhereInput;

const include = {
  wait: { omit: { answer: true } },
  run: { select: { startedBy: true, formerStarters: true, workflowId: true, workflow: { select: { name: true } } } },
} as const;

export type Approval = Awaited<ReturnType<typeof selectApprovals>>[number];

export async function selectApprovals(
  { clock }: RequestContext,
  tx: Transaction,
  query: Pick<Prisma.ApprovalFindManyArgs, 'where' | 'orderBy' | 'take'>,
) {
  const rows = await tx.approval.findMany({ ...query, include });
  const now = clock.now();
  return rows.map(({ wait: { nodeId, stepNumber, createdAt, dueAt }, run: { workflow, ...run }, ...row }) => ({
    ...row,
    ...(row.status === 'OPEN' && dueAt && dueAt <= now && { status: 'OVERDUE' as const, closedAt: dueAt }),
    ...run,
    workflowName: workflow.name,
    nodeId,
    stepNumber,
    createdAt,
    dueAt,
  }));
}

/** Those who may not decide it. Forking a run does not make anyone less its starter. */
export function excludedFrom({ excludeStarter, startedBy, formerStarters }: Approval): string[] {
  return excludeStarter ? [startedBy, ...formerStarters] : [];
}

export function decidedBy(id: string): Where {
  return { decisions: { some: { decidedBy: matching(id) } } };
}

/** Those that wait for the actor's decision. */
export function inboxOf(ctx: RequestContext): Where {
  return { AND: [openApprovals(ctx), assignedTo(ctx.actor)], NOT: decidedBy(ctx.actor.id) };
}

/** Those that are meant for the actor, or that it decided while they were. */
export function ownApprovals(actor: Actor): Where {
  if (!may(actor, 'decide', 'Approval')) return NO_APPROVALS;
  return { AND: reach(actor, 'decide', 'Approval'), OR: [assignedTo(actor), decidedBy(actor.id)] };
}

export function visibleTo(actor: Actor): Where {
  return {
    OR: [ownApprovals(actor), may(actor, 'read', 'Approval') ? reach(actor, 'read', 'Approval') : NO_APPROVALS],
  };
}

export async function findApproval(ctx: RequestContext, id: string): Promise<Approval | null> {
  if (!may(ctx.actor, 'decide', 'Approval') && !may(ctx.actor, 'read', 'Approval')) return null;
  const where = { id: matching(id), AND: visibleTo(ctx.actor) };
  return (await ctx.transaction((tx) => selectApprovals(ctx, tx, { where })))[0] ?? null;
}

/** The ids of those of the approvals that meet the condition. */
export async function selectIdsWhere(tx: Transaction, ids: string[], condition: Where): Promise<Set<string>> {
  const rows = await tx.approval.findMany({ where: { id: { in: ids }, AND: condition }, select: { id: true } });
  return new Set(rows.map(({ id }) => id));
}

export const loadCanDecide = defineLoader(async (ctx, tx, ids: string[]) => {
  const waiting = await selectIdsWhere(tx, ids, inboxOf(ctx));
  return ids.map((id) => waiting.has(id));
});

/** The open approvals of each run and of the child runs below it that the actor may read, oldest first. */
export async function selectPendingApprovals(
  ctx: RequestContext,
  tx: Transaction,
  runIds: string[],
): Promise<Approval[][]> {
  const family = await unfinishedFamilies(tx, runIds);
  const memberIds = family.map(({ id }) => id);
  const where = { runId: { in: memberIds }, run: { is: reach(ctx.actor, 'read', 'Run') }, ...openApprovals(ctx) };
  const ofMembers = byRun(memberIds, await selectApprovals(ctx, tx, { where }));
  const pending = family.map(({ top }, index) => ({ runId: top, approvals: ofMembers[index] ?? [] }));
  return byRun(runIds, pending).map((members) =>
    sortedBy(
      members.flatMap(({ approvals }) => approvals),
      ({ id }) => id,
    ),
  );
}

export const loadPendingApprovals = defineLoader(selectPendingApprovals);
