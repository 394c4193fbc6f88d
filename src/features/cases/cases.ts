import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { type Json, decodeJson } from '../../base/json.js';
import type { SavedCase, Transaction } from '../../db/database.js';
import { parseCase } from '../../engine/cases/case.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';
import { beginChange, requireCaseJson, storeCase } from './store.js';

export type { SavedCase };

export function listCases(ctx: RequestContext, workflow: Workflow, page: PageRequest): Promise<Page<SavedCase>> {
  authorize(ctx.actor, 'read', 'Workflow', workflow);
  return newestFirst(ctx, page, [{ workflowId: workflow.id }], (tx, query) => tx.savedCase.findMany(query));
}

export function definitionOf({ definition }: SavedCase): Json {
  return decodeJson(definition);
}

/** Creates the case, or replaces the one of its name. */
export function saveCase(ctx: RequestContext, input: { workflowId: string; definition: Json }): Promise<SavedCase> {
  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, input.workflowId, 'edit');
    const one = parseCase(requireCaseJson(ctx, input.definition, 'definition'), 'definition');
    const saved = await storeCase(ctx, tx, workflow, one);
    await recordAudit(ctx, tx, 'case.saved', saved, { workflowId: workflow.id, name: saved.name });
    return saved;
  });
}

export function deleteCase(ctx: RequestContext, input: { workflowId: string; name: string }): Promise<string> {
  return ctx.transaction(async (tx) => {
    const { id: workflowId } = await requireWorkflow(ctx, tx, input.workflowId, 'edit');
    await beginChange(tx, workflowId);
    const doomed = (await selectCase(tx, workflowId, input.name)) ?? notFound('case', 'name');
    await tx.savedCase.deleteMany({ where: { id: doomed.id } });
    await recordAudit(ctx, tx, 'case.deleted', doomed, { workflowId, name: doomed.name });
    return doomed.id;
  });
}

export function selectCase(tx: Transaction, workflowId: string, name: string) {
  return tx.savedCase.findFirst({ where: { workflowId, name: matching(name) }, omit: { definition: true } });
}
