import { may, reach } from '../../access/ability.js';
import { required } from '../../base/required.js';
import type { Transaction, Wait } from '../../db/database.js';
import { unfinishedFamilies } from '../../engine/children.js';
import type { RequestContext } from '../context.js';
import { byRun, defineLoader } from '../loader.js';
import { type ApprovalRequest, openApprovals, selectRequests } from '../open-approvals.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

/** A wait of the kind `approval`. */
export type Approval = Wait;

export function listApprovals(ctx: RequestContext, page: PageRequest): Promise<Page<Approval>> {
  return newestFirst(ctx, page, [openApprovals(ctx), reach(ctx.actor, 'decide', 'Wait')], (tx, query) =>
    tx.wait.findMany(query),
  );
}

/** The open approvals of each run and of the child runs below it that the actor may read, oldest first. */
export async function selectPendingApprovals(
  ctx: RequestContext,
  tx: Transaction,
  runIds: string[],
): Promise<Approval[][]> {
  const family = await unfinishedFamilies(tx, runIds);
  const memberIds = family.map(({ id }) => id);
  const where = { runId: { in: memberIds }, run: { is: reach(ctx.actor, 'read', 'Run') }, ...openApprovals(ctx) };
  const ofMembers = byRun(memberIds, await tx.wait.findMany({ where }));
  const pending = family.map(({ top }, index) => ({ runId: top, approvals: ofMembers[index] ?? [] }));
  return byRun(runIds, pending).map((members) =>
    members.flatMap(({ approvals }) => approvals).toSorted((a, b) => (a.id < b.id ? -1 : 1)),
  );
}

export const loadPendingApprovals = defineLoader(selectPendingApprovals);

/** Those who may decide an approval see what its node maps for them. To anyone else it is part of a trace. */
export const loadRequest = defineLoader(async ({ actor, engine }, tx, waits: Wait[]) => {
  const requests = await selectRequests(tx, waits);
  const maskOf = await engine.masks.ofRunIds(
    tx,
    waits.map(({ runId }) => runId),
  );
  if (maskOf.size === 0) return requests;

  const id = { in: waits.map((wait) => wait.id) };
  const decidable = may(actor, 'decide', 'Wait')
    ? await tx.wait.findMany({ where: { id, AND: reach(actor, 'decide', 'Wait') }, select: { id: true } })
    : [];
  const open = new Set(decidable.map((wait) => wait.id));
  return waits.map((wait, index) => {
    const request = required(requests[index]);
    const mask = open.has(wait.id) ? undefined : maskOf.get(wait.runId);
    return mask ? (mask.request(wait.nodeId, request) as ApprovalRequest) : request;
  });
});
