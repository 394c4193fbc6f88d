import { authorize } from '../../access/ability.js';
import { type Json, decodeJson } from '../../base/json.js';
import type { Transaction, Version } from '../../db/database.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inOrder } from '../loader.js';
import { type Page, type PageRequest, newestFirst } from '../pages.js';
import { type Workflow, loadWorkflow } from './workflows.js';

export type { Version };

export function listVersions(ctx: RequestContext, workflow: Workflow, page: PageRequest): Promise<Page<Version>> {
  authorize(ctx.actor, 'read', 'Workflow', workflow);
  return newestFirst(ctx, page, [{ workflowId: workflow.id }], (tx, query) => tx.version.findMany(query));
}

export function findVersion(ctx: RequestContext, workflow: Workflow, number: string): Promise<Version | null> {
  authorize(ctx.actor, 'read', 'Workflow', workflow);
  return ctx.transaction((tx) => selectVersion(tx, workflow, number));
}

export async function requireVersion(tx: Transaction, workflow: Workflow, number: string): Promise<Version> {
  return (await selectVersion(tx, workflow, number)) ?? notFound('version', 'version');
}

export function selectVersion(tx: Transaction, { id }: Workflow, number: string): Promise<Version | null> {
  return tx.version.findFirst({ where: { workflowId: id, number: matching(number) } });
}

export const loadVersion = defineLoader<string, Version>(async (_, tx, ids) =>
  inOrder(ids, await tx.version.findMany({ where: { id: { in: ids } } })),
);

export async function readVersion(ctx: RequestContext, id: string | null): Promise<Version | null> {
  return id === null ? null : loadVersion(ctx, id);
}

export const loadProgramIr = defineLoader<string, Json>(async (_, tx, ids) => {
  const programs = await tx.program.findMany({ where: { id: { in: ids } }, select: { id: true, ir: true } });
  return inOrder(ids, programs).map(({ ir }) => decodeJson(ir));
});

export async function readVersionIr(ctx: RequestContext, version: Version): Promise<Json> {
  authorize(ctx.actor, 'read', 'Workflow', await loadWorkflow(ctx, version.workflowId));
  return loadProgramIr(ctx, version.programId);
}
