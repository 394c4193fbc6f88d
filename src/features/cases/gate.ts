/**
 * Cases take too long to run under the workflow's lock. So a publish runs them first, and then, under the lock, makes
 * sure that the draft, the cases and the children are still the ones that passed.
 */
import { isDeepStrictEqual } from 'node:util';
import { may } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Transaction } from '../../db/database.js';
import { type CasesReport, runCases } from '../../engine/cases/run-cases.js';
import type { LoadedProgram } from '../../engine/programs.js';
import type { RequestContext } from '../context.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';
import { compileDraft, onBench } from './bench.js';
import { selectCases } from './store.js';

type Revisions = Pick<Workflow, 'draftRevision' | 'casesRevision'>;

/** What the cases passed on. */
type Pass = ReturnType<typeof passOf>;

export class CasesFailed extends UserError {
  /** There is no report for a publisher who may not read the workflow. */
  constructor(
    message: string,
    readonly report?: CasesReport,
  ) {
    super('CASES_FAILED', message);
  }
}

/** It takes the right to publish, or else whoever edits could lift it. */
export function setCasesRequired(
  ctx: RequestContext,
  { workflowId, required: casesRequired }: { workflowId: string; required: boolean },
): Promise<Workflow> {
  return ctx.transaction(async (tx) => {
    const { id } = await requireWorkflow(ctx, tx, workflowId, 'publish');
    const workflow = await tx.workflow.update({ where: { id }, data: { casesRequired }, omit: { draftIr: true } });
    await recordAudit(ctx, tx, 'workflow.casesRequired', workflow, { required: casesRequired });
    return workflow;
  });
}

/** Runs the cases against the draft if the workflow requires them, and throws unless they pass. */
export async function passCases(ctx: RequestContext, workflowId: string): Promise<Pass | undefined> {
  const subject = await ctx.transaction(async (tx) => {
    // Its revisions are read before what they stand for, so a change in between makes the pass stale.
    const workflow = await requireWorkflow(ctx, tx, workflowId, 'publish');
    if (!workflow.casesRequired) return undefined;
    const program = await compileDraft(ctx, tx, workflow, { ir: await selectDraftIr(tx, workflow) });
    return { workflow, program, cases: await selectCases(tx, workflowId) };
  });
  if (!subject) return undefined;

  const { workflow, program, cases } = subject;
  if (cases.length === 0) throw new CasesFailed('The workflow requires its cases to pass, and has none. Save one.');
  const report = await onBench(ctx, program, (bench) => runCases(bench, cases, ctx.signal));
  const failed = report.results.filter(({ passed }) => !passed);
  if (failed.length === 0) return passOf(workflow, program);

  const count = `${failed.length} of the workflow's ${cases.length} required cases failed.`;
  if (!may(ctx.actor, 'read', 'Workflow', workflow)) throw new CasesFailed(count);
  const { name, failures } = required(failed[0]);
  throw new CasesFailed(`${count} "${name}": ${failures[0]?.message}`, report);
}

/** Call it under the workflow's lock, with the program that is about to be published. */
export async function requireFreshPass(
  { engine }: RequestContext,
  tx: Transaction,
  { workflowId: id, programId }: { workflowId: string; programId: string },
  pass: Pass | undefined,
): Promise<void> {
  const workflow = await tx.workflow.findUniqueOrThrow({ where: { id }, omit: { draftIr: true } });
  if (!workflow.casesRequired) return;
  if (isDeepStrictEqual(pass, passOf(workflow, await engine.programs.load(tx, programId)))) return;
  const message = 'The draft, its cases or one of its children changed while the cases ran. Publish again.';
  throw new UserError('CASES_STALE', message);
}

function passOf({ draftRevision, casesRevision }: Revisions, { children }: LoadedProgram) {
  return { draftRevision, casesRevision, children: children.map(({ programId }) => programId) };
}
