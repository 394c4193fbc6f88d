import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { newId } from '../../base/ids.js';
import { type Json, decodeJson, encodeJson, isJsonObject } from '../../base/json.js';
import type { Transaction } from '../../db/database.js';
import { isName, requireName } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader, inOrder } from '../loader.js';
import { requireWorkspace } from '../workspaces/workspaces.js';
import { requireIrWithinLimits } from './diagnostics.js';
import { requireVersion } from './versions.js';
import { type Workflow, requireWorkflow } from './workflows.js';

export interface Draft extends Pick<Workflow, 'workspaceId' | 'key'> {
  ir: Json;
  revision: number;
}

export function createWorkflow(ctx: RequestContext, input: { workspaceId: string; ir: Json }): Promise<Workflow> {
  const { ir } = input;
  authorize(ctx.actor, 'create', 'Workflow');
  return ctx.transaction(async (tx) => {
    const { id: workspaceId, tenantId } = await requireWorkspace(ctx, tx, input.workspaceId);
    authorize(ctx.actor, 'create', 'Workflow', { workspaceId });
    requireIrWithinLimits(ctx, ir);
    const workflow = await insertWorkflow(ctx, tx, { tenantId, workspaceId }, ir);
    await recordAudit(ctx, tx, 'workflow.created', workflow, { key: workflow.key });
    return workflow;
  });
}

export async function insertWorkflow(
  ctx: RequestContext,
  tx: Transaction,
  { tenantId, workspaceId }: Pick<Workflow, 'tenantId' | 'workspaceId'>,
  ir: Json,
): Promise<Workflow> {
  const key = keyOf(ir);
  const [workflow] = await tx.workflow.createManyAndReturn({
    data: {
      id: newId('wfl'),
      tenantId,
      workspaceId,
      key,
      name: nameOf(ir) ?? key,
      draftIr: encodeJson(ir),
      draftRevision: 1,
      createdAt: ctx.clock.now(),
    },
    skipDuplicates: true,
  });
  if (!workflow) throw new UserError('ALREADY_EXISTS', `The workspace already has a workflow "${key}".`, 'ir.id');
  return workflow;
}

export function saveDraft(
  ctx: RequestContext,
  { workflowId, ir, expectedRevision }: { workflowId: string; ir: Json; expectedRevision: number },
): Promise<Workflow> {
  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, workflowId, 'edit');
    requireIrWithinLimits(ctx, ir);
    const saved = await writeDraft(tx, workflow, ir, expectedRevision);
    await recordAudit(ctx, tx, 'workflow.draftSaved', saved, { revision: saved.draftRevision });
    return saved;
  });
}

/** Saves a version's IR as the draft. What is live stays so. */
export function restoreDraft(
  ctx: RequestContext,
  { workflowId, version, expectedRevision }: { workflowId: string; version: string; expectedRevision: number },
): Promise<Workflow> {
  return ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, workflowId, 'edit');
    const { programId } = await requireVersion(tx, workflow, version);
    const { ir } = await tx.program.findUniqueOrThrow({ where: { id: programId }, select: { ir: true } });
    const saved = await writeDraft(tx, workflow, decodeJson(ir), expectedRevision);
    await recordAudit(ctx, tx, 'workflow.draftRestored', saved, { version, revision: saved.draftRevision });
    return saved;
  });
}

/** The revision is a condition of the update itself, so of two saves from one revision exactly one succeeds. */
export async function writeDraft(
  tx: Transaction,
  { id }: Workflow,
  ir: Json,
  expectedRevision: number,
): Promise<Workflow> {
  const [saved] = await tx.workflow.updateManyAndReturn({
    where: { id, draftRevision: expectedRevision },
    data: { name: nameOf(ir), draftIr: encodeJson(ir), draftRevision: { increment: 1 } },
  });
  if (saved) return saved;
  const message = `The draft is not at revision ${expectedRevision}. Load it again, and redo your edit on it.`;
  throw new UserError('DRAFT_STALE', message, 'expectedRevision');
}

/** A save's own draft wins over the stored one: a later revision in its answer would let the next save overwrite it. */
export async function readDraft(ctx: RequestContext, workflow: Workflow): Promise<Draft> {
  authorize(ctx.actor, 'read', 'Workflow', workflow);
  const { id, draftIr } = workflow;
  return draftIr ? draftOf(workflow, draftIr) : loadDraft(ctx, id);
}

function draftOf({ workspaceId, key, draftRevision }: Workflow, draftIr: Uint8Array): Draft {
  return { workspaceId, key, ir: decodeJson(draftIr), revision: draftRevision };
}

const loadDraft = defineLoader<string, Draft>(async (_, tx, ids) => {
  const workflows = inOrder(ids, await tx.workflow.findMany({ where: { id: { in: ids } } }));
  return workflows.map((workflow) => draftOf(workflow, workflow.draftIr));
});

export async function selectDraftIr(tx: Transaction, { id }: Workflow): Promise<Json> {
  const { draftIr } = await tx.workflow.findUniqueOrThrow({ where: { id }, select: { draftIr: true } });
  return decodeJson(draftIr);
}

function keyOf(ir: Json): string {
  if (isJsonObject(ir) && typeof ir.id === 'string') return requireName(ir.id, 'ir.id');
  throw new UserError('IR_INVALID', '`ir` must be an object with a text `id`, the key of the workflow.', 'ir.id');
}

function nameOf(ir: Json): string | undefined {
  return isJsonObject(ir) && isName(ir.name) ? ir.name : undefined;
}
