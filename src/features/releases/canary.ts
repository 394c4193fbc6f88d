import { authorize } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { required } from '../../base/required.js';
import type { Transaction, Version } from '../../db/database.js';
import type { RequestContext } from '../context.js';
import { type Release, type Workflow, lockWorkflow, setRelease } from '../workflows/workflows.js';
import { selectBreaks } from './diff.js';

const MOST_TOLD = 3;

export interface Canary {
  workspaceId: string;
  liveVersionId: string;
  versionId: string;
  percent: number;
}

type Target = { workflowId: string };

export function readCanary({ actor }: RequestContext, workflow: Workflow): Canary | null {
  authorize(actor, 'read', 'Workflow', workflow);
  const { workspaceId, liveVersionId, canaryVersionId: versionId, canaryPercent: percent } = workflow;
  return versionId === null
    ? null
    : { workspaceId, liveVersionId: required(liveVersionId), versionId, percent: required(percent) };
}

/** Gives a version that was just made all new runs or, with a percentage, that share of them. */
export async function release(
  ctx: RequestContext,
  tx: Transaction,
  workflow: Workflow,
  version: Version,
  percent: number | null,
): Promise<void> {
  const { key, liveVersionId, canaryVersionId } = workflow;
  if (canaryVersionId !== null) {
    throw new UserError(
      'CANARY_ACTIVE',
      `"${key}" has a canary. Promote or abort it before publishing again.`,
      'workflowId',
    );
  }
  if (percent === null) {
    await setRelease(tx, workflow, { liveVersionId: version.id });
    return;
  }

  requirePercent(percent, 'canaryPercent');
  if (liveVersionId === null) {
    const message = `"${key}" has no live version for a canary to share runs with. Publish it without \`canaryPercent\`.`;
    throw new UserError('NOT_PUBLISHED', message, 'canaryPercent');
  }
  await refuseBreaking(ctx, tx, await tx.version.findUniqueOrThrow({ where: { id: liveVersionId } }), version);
  await setRelease(tx, workflow, { liveVersionId, canaryVersionId: version.id, canaryPercent: percent });
}

export function updateCanary(
  ctx: RequestContext,
  { workflowId, percent }: Target & { percent: number },
): Promise<Workflow> {
  return changeCanary(ctx, workflowId, 'canary.updated', (liveVersionId, canaryVersionId) => ({
    liveVersionId,
    canaryVersionId,
    canaryPercent: requirePercent(percent, 'percent'),
  }));
}

/** What it needs has been in use all along, so it is still there. */
export function promoteCanary(ctx: RequestContext, { workflowId }: Target): Promise<Workflow> {
  return changeCanary(ctx, workflowId, 'canary.promoted', (_, canaryVersionId) => ({ liveVersionId: canaryVersionId }));
}

export function abortCanary(ctx: RequestContext, { workflowId }: Target): Promise<Workflow> {
  return changeCanary(ctx, workflowId, 'canary.aborted', (liveVersionId) => ({ liveVersionId }));
}

function changeCanary(
  ctx: RequestContext,
  workflowId: string,
  action: string,
  change: (liveVersionId: string, canaryVersionId: string) => Release,
): Promise<Workflow> {
  return ctx.transaction(async (tx) => {
    const workflow = await lockWorkflow(ctx, tx, workflowId);
    const { key, liveVersionId, canaryVersionId } = workflow;
    if (canaryVersionId === null) throw new UserError('NO_CANARY', `"${key}" has no canary.`, 'workflowId');
    const changed = await setRelease(tx, workflow, change(required(liveVersionId), canaryVersionId));
    const { number } = await tx.version.findUniqueOrThrow({ where: { id: canaryVersionId } });
    const percent = changed.canaryPercent ?? workflow.canaryPercent;
    await recordAudit(ctx, tx, action, workflow, { version: number, percent });
    return changed;
  });
}

function requirePercent(percent: number, path: string): number {
  if (percent >= 0 && percent <= 100) return percent;
  throw new UserError('INPUT_INVALID', `\`${path}\` must be from 0 to 100.`, path);
}

/** A caller cannot tell which of the two it will get, so one request has to do for both. */
async function refuseBreaking(ctx: RequestContext, tx: Transaction, live: Version, canary: Version): Promise<void> {
  const breaks = (await selectBreaks(ctx, tx, live.programId, canary.programId)).map(({ summary }) => summary);
  if (breaks.length === 0) return;
  const told = [...breaks.slice(0, MOST_TOLD), ...(breaks.length > MOST_TOLD ? ['…'] : [])].join(' ');
  const message = `A canary may not break the callers of ${live.number}. ${told} Undo that, or publish without \`canaryPercent\`.`;
  throw new UserError('CANARY_BREAKING', message, 'canaryPercent');
}
