import { authorize, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import type { Run, SavedCase, Transaction } from '../../db/database.js';
import { parseCase } from '../../engine/cases/case.js';
import { caseOfTrace } from '../../engine/cases/from-run/case-of-trace.js';
import { readTrace } from '../../engine/cases/from-run/read-trace.js';
import type { CaseResult } from '../../engine/cases/run-case.js';
import { requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { requireRun } from '../runs/runs.js';
import { requireWorkflow } from '../workflows/workflows.js';
import { loadWhole, onBench } from './bench.js';
import { selectCase } from './cases.js';
import { beginChange, requireCaseJson, storeCase } from './store.js';

/** Saves what the trace of a finished run shows as a new case of its workflow. */
export async function createCaseFromRun(
  ctx: RequestContext,
  input: { runId: string; name?: string | null },
): Promise<{ case: SavedCase; result: CaseResult; notes: string[] }> {
  authorize(ctx.actor, 'edit', 'Workflow');
  const { run, program, withChat } = await ctx.transaction(async (tx) => {
    const found = await requireRun(ctx, tx, input.runId, 'read');
    authorize(ctx.actor, 'read', 'Workflow', await requireWorkflow(ctx, tx, found.workflowId, 'edit'));
    requireEnded(found);
    return {
      run: found,
      program: await loadWhole(ctx, tx, found.programId),
      withChat: await mayReadTop(ctx, tx, found),
    };
  });
  const name = requireName(input.name ?? `Like ${run.id}`, 'name');

  const trace = await readTrace(ctx, run, program, withChat);
  const { made, result, notes } = await onBench(ctx, program, (bench) => caseOfTrace(bench, trace, name, ctx.signal));
  const one = parseCase(requireCaseJson(ctx, made, 'case'), 'case');

  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, run.workflowId, 'edit');
    await beginChange(tx, workflow.id);
    if (await selectCase(tx, workflow.id, name)) {
      throw new UserError('ALREADY_EXISTS', `The workflow already has a case "${name}".`, 'name');
    }
    const saved = await storeCase(ctx, tx, workflow, one);
    await recordAudit(ctx, tx, 'case.saved', saved, { workflowId: workflow.id, name, runId: run.id });
    return { case: saved, result, notes };
  });
}

function requireEnded({ status }: Run): void {
  if (status === 'COMPLETED' || status === 'FAILED') return;
  const state = status === 'CANCELLED' ? 'was cancelled' : 'has not finished';
  throw new UserError('INPUT_INVALID', `The run ${state}, so there is no outcome for a case to expect.`, 'runId');
}

/** A child run is in the chat of the run at the top, which may be in another workspace. */
async function mayReadTop({ actor }: RequestContext, tx: Transaction, { id, rootId }: Run): Promise<boolean> {
  return (await tx.run.count({ where: { id: rootId ?? id, AND: reach(actor, 'read', 'Run') } })) > 0;
}
