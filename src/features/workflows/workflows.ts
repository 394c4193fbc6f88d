import { authorize, may, reach } from '../../access/ability.js';
import type { Action } from '../../access/permissions.js';
import type { Transaction, Workflow as WorkflowRow } from '../../db/database.js';
import { containing, matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inOrder } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';

/** A draft can take megabytes, so it is left out until someone asks for it. */
export type Workflow = Omit<WorkflowRow, 'draftIr'> & Partial<Pick<WorkflowRow, 'draftIr'>>;
const omit = { draftIr: true } as const;

function selectWorkflow(ctx: RequestContext, tx: Transaction, id: string): Promise<Workflow | null> {
  return tx.workflow.findFirst({ where: { id: matching(id), AND: reach(ctx.actor, 'see', 'Workflow') }, omit });
}

export async function findWorkflow(ctx: RequestContext, id: string): Promise<Workflow | null> {
  return may(ctx.actor, 'see', 'Workflow') ? ctx.transaction((tx) => selectWorkflow(ctx, tx, id)) : null;
}

export async function findWorkflowByKey(
  ctx: RequestContext,
  { workspaceId, key }: { workspaceId: string; key: string },
): Promise<Workflow | null> {
  if (!may(ctx.actor, 'see', 'Workflow')) return null;
  const where = { workspaceId: matching(workspaceId), key: matching(key), AND: reach(ctx.actor, 'see', 'Workflow') };
  return ctx.transaction((tx) => tx.workflow.findFirst({ where, omit }));
}

export async function requireWorkflow(
  ctx: RequestContext,
  tx: Transaction,
  id: string,
  action: Action,
): Promise<Workflow> {
  authorize(ctx.actor, action, 'Workflow');
  const workflow = (await selectWorkflow(ctx, tx, id)) ?? notFound('workflow', 'workflowId');
  authorize(ctx.actor, action, 'Workflow', workflow);
  if (workflow.deletedAt && action !== 'delete') notFound('workflow', 'workflowId');
  return workflow;
}

/**
 * For a change to which versions take runs. Such changes and saves take turns, and each sees the one before. This
 * strength of lock does not hold up the start of a run.
 */
export async function lockWorkflow(ctx: RequestContext, tx: Transaction, id: string): Promise<Workflow> {
  await requireWorkflow(ctx, tx, id, 'publish');
  await tx.$executeRaw`SELECT FROM workflows WHERE id = ${id} FOR NO KEY UPDATE`;
  return requireWorkflow(ctx, tx, id, 'publish');
}

/** Which versions take new runs. */
export interface Release {
  liveVersionId: string;
  canaryVersionId?: string;
  canaryPercent?: number;
}

export function setRelease(tx: Transaction, { id }: Workflow, release: Release): Promise<Workflow> {
  return tx.workflow.update({ where: { id }, data: { canaryVersionId: null, canaryPercent: null, ...release }, omit });
}

export function listWorkflows(
  ctx: RequestContext,
  workspaceId: string,
  { search, ...page }: PageRequest & { search?: string | null },
): Promise<Page<Workflow>> {
  const found = search ? { OR: [{ name: containing(search, 'search') }, { key: containing(search, 'search') }] } : {};
  return newestFirst(ctx, page, [{ workspaceId, ...found }, reach(ctx.actor, 'see', 'Workflow')], (tx, query) =>
    tx.workflow.findMany({ ...query, omit }),
  );
}

export const loadWorkflow = defineLoader<string, Workflow>(async (_, tx, ids) =>
  inOrder(ids, await tx.workflow.findMany({ where: { id: { in: ids } }, omit })),
);
