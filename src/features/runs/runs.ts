import { authorize, may, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import type { Action } from '../../access/permissions.js';
import { ensure } from '../../base/ensure.js';
import type { Json } from '../../base/json.js';
import type { Run, Step, Transaction } from '../../db/database.js';
import { selectFull } from '../../engine/trace/detail.js';
import { readRunEndings, readRunInputs } from '../../engine/trace/read-runs.js';
import { matching, notFound } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { defineLoader } from '../loader.js';
import { loadProgramIr } from '../workflows/versions.js';
import { defineStepLoader } from './shared-steps.js';

export type { Run };

function selectReadableRun(ctx: RequestContext, tx: Transaction, id: string): Promise<Run | null> {
  return tx.run.findFirst({ where: { id: matching(id), AND: reach(ctx.actor, 'read', 'Run') } });
}

export async function findRun(ctx: RequestContext, id: string): Promise<Run | null> {
  return may(ctx.actor, 'read', 'Run') ? ctx.transaction((tx) => selectReadableRun(ctx, tx, id)) : null;
}

export async function requireRun(ctx: RequestContext, tx: Transaction, id: string, action: Action): Promise<Run> {
  authorize(ctx.actor, action, 'Run');
  const run = (await selectReadableRun(ctx, tx, id)) ?? notFound('run', 'runId');
  authorize(ctx.actor, action, 'Run', run);
  return run;
}

export function cancelRun(ctx: RequestContext, { runId }: { runId: string }): Promise<Run> {
  return ctx.transaction(async (tx) => {
    const run = await requireRun(ctx, tx, runId, 'cancel');
    if (run.status !== 'CANCELLED') await recordAudit(ctx, tx, 'run.cancelled', run);
    return ctx.engine.cancelRun(tx, run.id);
  });
}

// An agent's run may live in another workspace than its parent, so reading the one gives no right to the other.
export const loadRun = defineLoader<string, Run | null>(async ({ actor }, tx, ids) => {
  const runs = await tx.run.findMany({ where: { id: { in: ids }, AND: reach(actor, 'read', 'Run') } });
  const byId = new Map(runs.map((run) => [run.id, run]));
  return ids.map((id) => byId.get(id) ?? null);
});

export async function readParent(ctx: RequestContext, { parentId }: Run): Promise<Run | null> {
  return parentId === null ? null : loadRun(ctx, parentId);
}

const loadChildRuns = defineStepLoader(async (tx, _, steps): Promise<Run[][]> => {
  const where = {
    parentId: { in: [...new Set(steps.map(({ runId }) => runId))] },
    parentStep: { in: [...new Set(steps.map(({ number }) => number))] },
  };
  const byStep = new Map<string, Run[]>();
  for (const run of await tx.run.findMany({ where, orderBy: { id: 'asc' } })) {
    ensure(byStep, `${run.parentId}/${run.parentStep}`, () => []).push(run);
  }
  return steps.map(({ runId, number }) => byStep.get(`${runId}/${number}`) ?? []);
});

/** The child run of a step's latest attempt. Subscribers share the read, so the right is checked on its rows. */
export async function loadChildRun(ctx: RequestContext, step: Step): Promise<Run | null> {
  return (await loadChildRuns(ctx, step)).findLast((run) => may(ctx.actor, 'read', 'Run', run)) ?? null;
}

export const loadDetail = defineLoader<string, 'FULL' | 'SUMMARY'>(async (_, tx, runIds) => {
  const full = await selectFull(tx, runIds);
  return runIds.map((id) => (full.has(id) ? 'FULL' : 'SUMMARY'));
});

export const loadRunInput = defineLoader(({ engine }, tx, runs: Run[]) => readRunInputs(tx, engine, runs));

export const loadRunEnding = defineLoader(({ engine }, tx, runs: Run[]) => readRunEndings(tx, engine, runs));

/** Starting a workflow gives no right to see how it is made. */
export async function readRunIr(ctx: RequestContext, { workspaceId, programId }: Run): Promise<Json> {
  return may(ctx.actor, 'read', 'Workflow', { workspaceId }) ? loadProgramIr(ctx, programId) : null;
}
