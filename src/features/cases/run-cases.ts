import { authorize } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import { type Case, parseCases } from '../../engine/cases/case.js';
import type { CaseResult } from '../../engine/cases/run-case.js';
import { type CasesReport, runCases } from '../../engine/cases/run-cases.js';
import type { Rehearsal, RehearsedStep } from '../../engine/rehearsal/rehearsal.js';
import { nodeIdsOf } from '../../ir/check.js';
import { shorten } from '../../ir/values/wording.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, numberAfter, pageSizeOf, toPage } from '../pages.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { requireVersion } from '../workflows/versions.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';
import { compileDraft, loadWhole, onBench } from './bench.js';
import { requireCaseJson, requireCount, selectCases } from './store.js';

export type { CaseResult, Rehearsal, RehearsedStep };

interface RunCasesInput {
  workflowId: string;
  version?: string | null;
  names?: string[] | null;
  definitions?: Json[] | null;
}

/** It stores nothing. Its steps show how the workflow is made, so it takes the right to read as well. */
export async function runWorkflowCases(ctx: RequestContext, input: RunCasesInput): Promise<CasesReport> {
  const { program, cases } = await ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, input.workflowId, 'edit');
    authorize(ctx.actor, 'read', 'Workflow', workflow);
    return { cases: await chooseCases(ctx, tx, input), program: await chooseProgram(ctx, tx, workflow, input) };
  });
  return onBench(ctx, program, (bench) => runCases(bench, cases, ctx.signal));
}

async function chooseCases(ctx: RequestContext, tx: Transaction, input: RunCasesInput): Promise<Case[]> {
  const { workflowId, names, definitions } = input;
  if (definitions) requireCount(ctx, definitions.length);
  const cases = definitions
    ? parseCases(requireCaseJson(ctx, definitions, 'definitions'), 'definitions')
    : await selectCases(tx, workflowId);
  if (!names) return cases;

  const missing = new Set(names);
  const chosen = cases.filter(({ name }) => missing.delete(name));
  const [unknown] = missing;
  if (unknown === undefined) return chosen;
  throw new UserError('NOT_FOUND', `There is no case "${shorten(unknown)}".`, 'names');
}

async function chooseProgram(ctx: RequestContext, tx: Transaction, workflow: Workflow, { version }: RunCasesInput) {
  if (typeof version === 'string') return loadWhole(ctx, tx, (await requireVersion(tx, workflow, version)).programId);
  const ir = await selectDraftIr(tx, workflow);
  // Nothing is called, so nothing has to be registered yet.
  return compileDraft(ctx, tx, workflow, { ir, mocked: nodeIdsOf(ir, ctx.language) });
}

export function listRehearsedSteps(ctx: RequestContext, { steps }: Rehearsal, page: PageRequest): Page<RehearsedStep> {
  const size = pageSizeOf(ctx, page);
  const after = numberAfter(page);
  return toPage(steps.slice(after, after + size + 1), size, (step) => String(step.number));
}
