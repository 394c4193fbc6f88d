/**
 * What an approval holds of its run's data. Its assignees see all of it while it is open, and so does whoever decided
 * it. To anyone else it is part of a trace, and masked as one.
 */
import { type Json, decodeJson, isJsonObject } from '../../base/json.js';
import type { Decision as DecisionRow, Transaction } from '../../db/database.js';
import { readIfFull } from '../../engine/trace/detail.js';
import type { RunMask } from '../../engine/trace/masking/run-mask.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inGroups } from '../loader.js';
import { type ApprovalRequest, assignedTo, openApprovals, selectRequests } from '../open-approvals.js';
import { type Approval, decidedBy, selectIdsWhere } from './approvals.js';
import { type Assignees, fromEntries } from './assignees.js';

export type DecisionContent = { comment: string | null; data: Json };
export type Decision = Pick<DecisionRow, 'decidedBy' | 'approved' | 'at'> & DecisionContent;

const ERASED_REQUEST = { instructions: null, context: null, form: null };
const ERASED_CONTENT = { comment: null, data: null };

export const loadRequest = defineLoader(async (ctx, tx, approvals: Approval[]): Promise<ApprovalRequest[]> => {
  const shown = await readIfFull(tx, approvals, runIdOf, async (kept) => {
    const requests = await selectRequests(tx, kept);
    const masks = await selectMasks(ctx, tx, kept);
    return kept.map(({ id, nodeId }, index) => {
      const request = requests[index];
      return request && ((masks.get(id)?.request(nodeId, request) ?? request) as ApprovalRequest);
    });
  });
  return approvals.map(({ nodeId }, index) => shown[index] ?? { title: nodeId, ...ERASED_REQUEST });
});

/** Who was asked is never a secret, but a name that is nobody's may be any of the run's values. */
export const loadUnknownUsers = defineLoader(async (ctx, tx, approvals: Approval[]): Promise<string[][]> => {
  const shown = await readIfFull(tx, approvals, runIdOf, async (kept) => {
    const masks = await selectMasks(ctx, tx, kept);
    return kept.map(({ id, nodeId, assignees }) => {
      const users = fromEntries(assignees).unknownUsers;
      return masks.get(id)?.names(nodeId, 'assignees', users) ?? users;
    });
  });
  return shown.map((users) => users ?? []);
});

export function assigneesOf(approval: Approval): ApprovalAssignees {
  return { ...fromEntries(approval.assignees), approval };
}

export type ApprovalAssignees = Assignees & { approval: Approval };

/** Oldest first. What a decider entered into a sensitive field is shown to nobody else. */
export const loadDecisions = defineLoader(
  async ({ actor, engine }, tx, approvals: Approval[]): Promise<Decision[][]> => {
    const nodeIds = new Map(approvals.map(({ id, nodeId }) => [id, nodeId]));
    const rows = await tx.decision.findMany({
      where: { approvalId: { in: [...nodeIds.keys()] } },
      orderBy: { number: 'asc' },
    });
    const contents = await readIfFull(tx, rows, runIdOf, async (kept) => {
      const masks = await engine.masks.ofRunIds(tx, kept.map(runIdOf));
      return kept.map((row) => {
        const content = row.content && decodeJson<DecisionContent>(row.content);
        const mask = row.decidedBy === actor.id ? undefined : masks.get(row.runId);
        return content && mask ? maskContent(mask, nodeIds.get(row.approvalId) ?? '', content) : content;
      });
    });
    const decisions = rows.map((row, index) => ({ ...row, ...(contents[index] ?? ERASED_CONTENT) }));
    const ids = approvals.map(({ id }) => id);
    return inGroups(ids, decisions, ({ approvalId }) => approvalId);
  },
);

/** As the step's result will be masked, in which it is one of `decisions`. */
function maskContent(mask: RunMask, nodeId: string, content: DecisionContent): DecisionContent {
  const result = mask.output(nodeId, { decisions: [content] });
  const [masked = null] = [isJsonObject(result) ? result.decisions : result].flat();
  return (isJsonObject(masked) ? masked : { comment: masked, data: masked }) as DecisionContent;
}

/** By approval, for those that are to be masked. */
async function selectMasks(ctx: RequestContext, tx: Transaction, approvals: Approval[]) {
  const masks = await ctx.engine.masks.ofRunIds(tx, approvals.map(runIdOf));
  const ids = approvals.map(({ id }) => id);
  const own = { OR: [{ AND: [openApprovals(ctx), assignedTo(ctx.actor)] }, decidedBy(ctx.actor.id)] };
  const revealed = masks.size > 0 ? await selectIdsWhere(tx, ids, own) : undefined;
  return new Map(approvals.map(({ id, runId }) => [id, revealed?.has(id) ? undefined : masks.get(runId)]));
}

function runIdOf({ runId }: { runId: string }): string {
  return runId;
}
