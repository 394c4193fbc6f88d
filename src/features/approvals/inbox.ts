import { authorize, reach } from '../../access/ability.js';
import { tenantIdOf } from '../../access/actor.js';
import type { ApprovalStatus, Prisma } from '../../db/database.js';
import { matchingIfGiven } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { follow } from '../follow.js';
import { NO_APPROVALS, listing, openApprovals } from '../open-approvals.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { requireWorkspace } from '../workspaces/workspaces.js';
import { type Approval, decidedBy, inboxOf, ownApprovals, selectApprovals, selectIdsWhere } from './approvals.js';
import { type Change, approvalsTopic, parseChange } from './changes.js';

type Where = Prisma.ApprovalWhereInput;

interface Filter {
  status?: ApprovalStatus[] | null;
  workspaceId?: string | null;
  workflowId?: string | null;
  runId?: string | null;
  startedBy?: string | null;
  decidedBy?: string | null;
  dueBefore?: Date | null;
}

interface ListRequest extends PageRequest {
  view?: 'INBOX' | 'MINE' | 'ALL' | null;
  filter?: Filter | null;
}

export interface ApprovalChange extends Change {
  approval: Approval | null;
}

export function listApprovals(ctx: RequestContext, { view, filter, ...page }: ListRequest): Promise<Page<Approval>> {
  const conditions = [reachOf(ctx, view === 'ALL'), ...conditionsOf(ctx, filter ?? {})];
  if (view !== 'ALL' && view !== 'MINE') conditions.push(inboxOf(ctx));
  return newestFirst(ctx, page, conditions, (tx, query) => selectApprovals(ctx, tx, query));
}

/** Each change once, in order, with the approval as it is now. Of one that was taken away, only the id is told. */
export async function followApprovals(
  ctx: RequestContext,
  { all, workspaceId }: { all?: boolean | null; workspaceId?: string | null },
): Promise<AsyncIterable<ApprovalChange>> {
  const within = [reachOf(ctx, all === true), ...conditionsOf(ctx, { workspaceId })];
  const taken = { AND: [listing(ctx.actor, 'formerAssignees'), ...conditionsOf(ctx, { workspaceId })] };
  if (typeof workspaceId === 'string') await ctx.transaction((tx) => requireWorkspace(ctx, tx, workspaceId));

  function read(changes: Change[]): Promise<ApprovalChange[]> {
    const ids = changes.map(({ approvalId }) => approvalId);
    return ctx.transaction(async (tx) => {
      const approvals = await selectApprovals(ctx, tx, { where: { id: { in: ids }, AND: within } });
      const byId = new Map(approvals.map((approval) => [approval.id, approval]));
      const isLoss = ({ type, approvalId }: Change) => type === 'REASSIGNED' && !byId.has(approvalId);
      const lost = changes.some(isLoss) ? await selectIdsWhere(tx, ids, taken) : undefined;
      return changes
        .filter((change) => byId.has(change.approvalId) || (isLoss(change) && lost?.has(change.approvalId)))
        .map((change) => ({ ...change, approval: byId.get(change.approvalId) ?? null }));
    });
  }

  return follow(ctx, approvalsTopic(workspaceId ?? tenantIdOf(ctx.actor)), async function* (notices) {
    for await (const payloads of notices) {
      while (payloads.length > 0) yield* await read(payloads.splice(0, ctx.limits.pageSize).map(parseChange));
    }
  });
}

function reachOf({ actor }: RequestContext, all: boolean): Where {
  if (all) return reach(actor, 'read', 'Approval');
  authorize(actor, 'decide', 'Approval');
  return ownApprovals(actor);
}

function conditionsOf(ctx: RequestContext, filter: Filter): Where[] {
  const { status, dueBefore } = filter;
  const ids = [filter.workspaceId, filter.workflowId, filter.runId, filter.startedBy];
  const [workspaceId, workflowId, runId, startedBy] = ids.map(matchingIfGiven);
  const conditions: Where[] = [{ workspaceId }];
  if (status) conditions.push({ OR: [NO_APPROVALS, ...status.map((one) => withStatus(ctx, one))] });
  if (runId) conditions.push({ run: { OR: [{ id: runId }, { rootId: runId }] } });
  if (workflowId || startedBy) conditions.push({ run: { workflowId, startedBy } });
  if (typeof filter.decidedBy === 'string') conditions.push(decidedBy(filter.decidedBy));
  if (dueBefore) conditions.push({ wait: { dueAt: { lt: dueBefore } } });
  return conditions;
}

function withStatus(ctx: RequestContext, status: ApprovalStatus): Where {
  if (status === 'OPEN') return openApprovals(ctx);
  if (status !== 'OVERDUE') return { status };
  return { OR: [{ status }, { status: 'OPEN', wait: { dueAt: { lte: ctx.clock.now() } } }] };
}
