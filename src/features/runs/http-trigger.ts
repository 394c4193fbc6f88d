import { authorize, reach } from '../../access/ability.js';
import type { Json } from '../../base/json.js';
import type { Run } from '../../db/database.js';
import { isFinal } from '../../engine/status.js';
import { loadPendingApprovals } from '../approvals/approvals.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { readVersion } from '../workflows/versions.js';
import { awaitRun } from './await-run.js';
import { loadDetail, loadRunEnding, requireRun } from './runs.js';
import { startRun } from './start-run.js';

interface TriggerRequest {
  input: Json;
  version?: string;
  routingKey?: string;
  idempotencyKey?: string;
  waitMs: number;
}

export async function findWorkflowToStart(ctx: RequestContext, workspaceId: string, key: string): Promise<string> {
  authorize(ctx.actor, 'start', 'Workflow');
  const where = { workspaceId: matching(workspaceId), key: matching(key), AND: reach(ctx.actor, 'see', 'Workflow') };
  const workflow = await ctx.transaction((tx) => tx.workflow.findFirst({ where, select: { id: true } }));
  return workflow?.id ?? notFound('workflow', 'key');
}

export function triggerRun(ctx: RequestContext, workflowId: string, request: TriggerRequest): Promise<Run> {
  return startRun(ctx, { workflowId, ...request }, 'HTTP');
}

export async function lookAtRun(ctx: RequestContext, runId: string, waitMs = 0): Promise<Run> {
  const run = await ctx.transaction((tx) => requireRun(ctx, tx, runId, 'read'));
  return waitMs > 0 && !isFinal(run.status) ? awaitRun(ctx, run, waitMs) : run;
}

/** A run as a caller with no query gets it. Each key is the field of that name in the GraphQL schema. */
export async function describeRun(ctx: RequestContext, run: Run) {
  const { id, status, trigger, inputTokens, outputTokens, costUsd, createdAt, finishedAt } = run;
  const [version, detail, details, approvals] = await Promise.all([
    readVersion(ctx, run.versionId),
    loadDetail(ctx, id),
    isFinal(status) ? loadRunEnding(ctx, run) : undefined,
    isFinal(status) ? [] : loadPendingApprovals(ctx, id),
  ]);
  const error = details?.error;
  return {
    id,
    status,
    output: details?.output ?? null,
    error: error
      ? { code: error.code, message: error.message, hint: error.hint ?? null, nodeId: error.nodeId ?? null }
      : null,
    pendingApprovals: approvals.map((approval) => ({ id: approval.id, nodeId: approval.nodeId })),
    version: version?.number ?? null,
    trigger,
    usage: { inputTokens, outputTokens, costUsd },
    detail,
    createdAt,
    finishedAt,
  };
}
