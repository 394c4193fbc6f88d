import { may, reach } from '../../access/ability.js';
import type { Json } from '../../base/json.js';
import type { Transaction, Wait } from '../../db/database.js';
import { readStepDetails } from '../../engine/trace/read-steps.js';
import { readWaitRequests } from '../../engine/trace/read-waits.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader, inOrder } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

/** A wait of the kind `approval`, with what its rights depend on. */
export type Approval = Wait & { run: { workspaceId: string } };
export const withWorkspace = { run: { select: { workspaceId: true } } } as const;

/** The input of a `human` step. */
type ApprovalRequest = { title: string; instructions: string | null; context: Json; form: Json };

/** An approval closes at its deadline, whether or not a worker has noticed yet. */
export function openApprovals({ clock }: RequestContext) {
  return { kind: 'approval', status: 'OPEN' as const, OR: [{ dueAt: null }, { dueAt: { gt: clock.now() } }] };
}

export function listApprovals(ctx: RequestContext, page: PageRequest): Promise<Page<Approval>> {
  return newestFirst(ctx, page, [openApprovals(ctx), reach(ctx.actor, 'decide', 'Wait')], (tx, query) =>
    tx.wait.findMany({ ...query, include: withWorkspace }),
  );
}

export const loadPendingApprovals = defineLoader<string, Approval[]>(async (ctx, tx, runIds) => {
  const where = { runId: { in: runIds }, ...openApprovals(ctx) };
  return byRun(runIds, await tx.wait.findMany({ where, include: withWorkspace, orderBy: { stepNumber: 'asc' } }));
});

export async function selectRequests(tx: Transaction, waits: Wait[]): Promise<ApprovalRequest[]> {
  return (await readWaitRequests(tx, waits)) as ApprovalRequest[];
}

const loadRequest = defineLoader((_, tx, waits: Wait[]) => selectRequests(tx, waits));

const loadTracedRequest = defineLoader(async ({ engine }, tx, waits: Wait[]) => {
  const keys = waits.map(({ runId, stepNumber }) => ({ runId, number: stepNumber }));
  const idOf = ({ runId, number }: { runId: string; number: number }) => `${runId}/${number}`;
  const steps = (await tx.step.findMany({ where: { OR: keys } })).map((step) => ({ ...step, id: idOf(step) }));
  const details = await readStepDetails(tx, engine, inOrder(keys.map(idOf), steps));
  return details.map(({ input }) => input as ApprovalRequest);
});

/** Those who may decide see all that the node maps for them. Others see it as the trace does, sensitive values masked. */
export function readRequest(ctx: RequestContext, approval: Approval): Promise<ApprovalRequest> {
  return may(ctx.actor, 'decide', 'Wait', approval) ? loadRequest(ctx, approval) : loadTracedRequest(ctx, approval);
}
