import { reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { describeExcess } from '../../base/json-size.js';
import { type Json, mapValues } from '../../base/json.js';
import { recordFileUses } from '../../db/file-rows.js';
import type { Fields } from '../../ir/field.js';
import { acceptFieldsAndFiles } from '../../ir/input-files.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { selectRequests } from '../open-approvals.js';
import type { Approval } from './approvals.js';

interface DecideInput {
  approvalId: string;
  approved: boolean;
  comment?: string | null;
  data?: Json;
}

export function decideApproval(ctx: RequestContext, input: DecideInput): Promise<Approval> {
  const { approved, comment = null } = input;
  const where = { id: matching(input.approvalId), AND: reach(ctx.actor, 'decide', 'Wait') };

  return ctx.transaction(async (tx) => {
    const approval = (await tx.wait.findFirst({ where })) ?? notFound('approval', 'approvalId');
    const now = ctx.clock.now();
    if (approval.dueAt && approval.dueAt <= now) closed(`it was due at ${approval.dueAt.toISOString()}`);
    if (approval.status !== 'OPEN') closed();

    const [request] = await selectRequests(tx, [approval]);
    const form = (request?.form ?? {}) as unknown as Fields;
    const fields = approved ? form : mapValues(form, (field) => ({ ...field, required: false }));
    const { values, fileIds } = await acceptFieldsAndFiles(fields, input.data ?? {}, 'data', ctx.limits, (ids) =>
      selectUsableFiles(ctx, tx, ids),
    );
    const decision = { approved, comment, data: values };

    const answer = { ...decision, decisions: [{ by: ctx.actor.id, ...decision, at: now.toISOString() }] };
    // The step could not take it, and would fail the run after the decision had been accepted.
    const excess = describeExcess(answer, ctx.limits);
    if (excess) throw new UserError('LIMIT_EXCEEDED', `The decision ${excess}. Send less in \`comment\` and \`data\`.`);
    if (!(await ctx.engine.answerWait(tx, approval, answer))) closed();
    if (fileIds.length > 0) {
      await recordFileUses(tx, await tx.run.findUniqueOrThrow({ where: { id: approval.runId } }), fileIds);
    }
    await recordAudit(ctx, tx, 'approval.decided', approval, { runId: approval.runId, approved });
    return approval;
  });
}

function closed(reason = 'it has been decided, or its step has ended'): never {
  throw new UserError('APPROVAL_CLOSED', `This approval is no longer open: ${reason}.`, 'approvalId');
}
