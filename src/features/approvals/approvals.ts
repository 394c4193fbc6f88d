import { reach } from '../../access/ability.js';
import type { Json } from '../../base/json.js';
import type { Transaction, Wait } from '../../db/database.js';
import { unfinishedFamilies } from '../../engine/children.js';
import { readWaitRequests } from '../../engine/trace/read-waits.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

/** A wait of the kind `approval`. */
export type Approval = Wait;

/** The input of a `human` step. */
type ApprovalRequest = { title: string; instructions: string | null; context: Json; form: Json };

/** An approval closes at its deadline, whether or not a worker has noticed yet. */
function openApprovals({ clock }: RequestContext) {
  return { kind: 'approval', status: 'OPEN' as const, OR: [{ dueAt: null }, { dueAt: { gt: clock.now() } }] };
}

export function listApprovals(ctx: RequestContext, page: PageRequest): Promise<Page<Approval>> {
  return newestFirst(ctx, page, [openApprovals(ctx), reach(ctx.actor, 'decide', 'Wait')], (tx, query) =>
    tx.wait.findMany(query),
  );
}

/** The open approvals of each run and of the child runs below it, oldest first. */
export async function selectPendingApprovals(
  ctx: RequestContext,
  tx: Transaction,
  runIds: string[],
): Promise<Approval[][]> {
  const family = await unfinishedFamilies(tx, runIds);
  const memberIds = family.map(({ id }) => id);
  const where = { runId: { in: memberIds }, ...openApprovals(ctx) };
  const ofMembers = byRun(memberIds, await tx.wait.findMany({ where }));
  const pending = family.map(({ top }, index) => ({ runId: top, approvals: ofMembers[index] ?? [] }));
  return byRun(runIds, pending).map((members) =>
    members.flatMap(({ approvals }) => approvals).toSorted((a, b) => (a.id < b.id ? -1 : 1)),
  );
}

export const loadPendingApprovals = defineLoader(selectPendingApprovals);

export async function selectRequests(tx: Transaction, waits: Wait[]): Promise<ApprovalRequest[]> {
  return (await readWaitRequests(tx, waits)) as ApprovalRequest[];
}

export const loadRequest = defineLoader((_, tx, waits: Wait[]) => selectRequests(tx, waits));
