import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { describeExcess } from '../../base/json-size.js';
import { type Json, decodeJson, encodeJson, mapValues } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Decision, Transaction } from '../../db/database.js';
import { recordFileUses } from '../../db/file-rows.js';
import type { Fields } from '../../ir/field.js';
import { acceptFieldsAndFiles } from '../../ir/input-files.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { selectRequests } from '../open-approvals.js';
import type { Approval } from './approvals.js';
import { announce } from './changes.js';
import type { DecisionContent } from './contents.js';
import { lockOwnApproval, refuseClosed, reread } from './lock.js';

interface DecideInput {
  approvalId: string;
  approved: boolean;
  comment?: string | null;
  data?: Json;
}

/** Keeps the decision. A rejection, or the approval that makes the quorum, also lets the run go on. */
export function decideApproval(ctx: RequestContext, input: DecideInput): Promise<Approval> {
  authorize(ctx.actor, 'decide', 'Approval');
  const { approved, comment = null } = input;

  return ctx.transaction(async (tx) => {
    const { approval, run, decisions } = await lockOwnApproval(ctx, tx, input.approvalId);
    const { id, tenantId, runId } = approval;
    const { values: data, fileIds } = await acceptForm(ctx, tx, approval, input);
    const decision = {
      tenantId,
      runId,
      approvalId: id,
      decidedBy: ctx.actor.id,
      number: decisions.length + 1,
      approved,
      content: encodeJson({ comment, data } satisfies DecisionContent),
      at: ctx.clock.now(),
    };

    const answer = { approved, comment, data, decisions: [...decisions, decision].map(toResult) };
    // The step could not take it, and would fail the run after the decision had been accepted.
    const excess = describeExcess(answer, ctx.limits);
    if (excess) throw new UserError('LIMIT_EXCEEDED', `The decision ${excess}. Send less in \`comment\` and \`data\`.`);

    await tx.decision.createMany({ data: decision });
    const settles = !approved || decision.number >= approval.quorum;
    if (settles) {
      if (!(await ctx.engine.answerWait(tx, approval, answer))) refuseClosed(approval, 'OVERDUE');
      const outcome = { status: approved ? 'APPROVED' : 'REJECTED', closedAt: decision.at } as const;
      await tx.approval.updateMany({ where: { id }, data: outcome });
    }
    if (fileIds.length > 0) await recordFileUses(tx, run, fileIds);
    await recordAudit(ctx, tx, 'approval.decided', approval, { runId, approved });
    announce(tx, settles ? 'CLOSED' : 'DECIDED', approval);
    return reread(ctx, tx, id);
  });
}

async function acceptForm(ctx: RequestContext, tx: Transaction, approval: Approval, { approved, data }: DecideInput) {
  const [request] = await selectRequests(tx, [approval]);
  const form = (request?.form ?? {}) as unknown as Fields;
  const fields = approved ? form : mapValues(form, (field) => ({ ...field, required: false }));
  return acceptFieldsAndFiles(fields, data ?? {}, 'data', ctx.limits, (ids) => selectUsableFiles(ctx, tx, ids));
}

function toResult({ decidedBy, approved, content, at }: Decision) {
  return { by: decidedBy, approved, ...decodeJson<DecisionContent>(required(content)), at: at.toISOString() };
}
