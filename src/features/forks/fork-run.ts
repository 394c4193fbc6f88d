import { authorize, may, reach } from '../../access/ability.js';
import { recordAudit } from '../../access/audit.js';
import { UserError } from '../../base/errors.js';
import { fileIdsIn } from '../../base/file-value.js';
import type { Json, JsonObject } from '../../base/json.js';
import { required } from '../../base/required.js';
import type { Run, Step, Transaction } from '../../db/database.js';
import { lockRun } from '../../engine/status.js';
import { unpackAll } from '../../engine/unpack-all.js';
import { notFound, requireJson } from '../arguments.js';
import type { RequestContext } from '../context.js';
import { selectUsableFiles } from '../files/files.js';
import { defineLoader } from '../loader.js';
import { awaitRun } from '../runs/await-run.js';
import { loadRun } from '../runs/runs.js';
import { stepIdOf, stepKeyOf } from '../runs/steps.js';
import { freezeDraft } from '../workflows/diagnostics.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { type Workflow, requireWorkflow } from '../workflows/workflows.js';

interface ForkInput {
  stepId: string;
  output?: Json;
  draft?: boolean | null;
  waitMs?: number | null;
}

export async function forkRun(ctx: RequestContext, { stepId, output = null, draft, waitMs }: ForkInput): Promise<Run> {
  const { actor } = ctx;
  authorize(actor, 'start', 'Workflow');
  if (waitMs && waitMs < 0) throw new UserError('INPUT_INVALID', '`waitMs` cannot be negative.', 'waitMs');
  requireJson(output, 'output', ctx.limits);

  const fork = await ctx.transaction(async (tx) => {
    const { step, run } = await requireStep(ctx, tx, stepId);
    const top = (await lockRun(tx, run.rootId ?? run.id)) ?? notFound('step', 'stepId');
    const workflow = await requireWorkflow(ctx, tx, top.workflowId, 'start');
    const isCurrent =
      top.versionId !== null && [workflow.liveVersionId, workflow.canaryVersionId].includes(top.versionId);
    if (output !== null || draft || !isCurrent) authorize(actor, 'edit', 'Workflow', workflow);
    if (output !== null) authorize(actor, 'edit', 'Workflow', { workspaceId: run.workspaceId });
    requireRepeatable(top, step);

    const family = [top, ...(await tx.run.findMany({ where: { rootId: top.id }, orderBy: { id: 'asc' } }))];
    // The caller starts the fork's runs, and that alone can be a right to read them.
    for (const one of family) {
      if (one === top || may(actor, 'read', 'Run', { ...one, startedBy: actor.id }))
        authorize(actor, 'read', 'Run', one);
    }
    const created = await ctx.engine.forkRun(tx, {
      top,
      family,
      step,
      startedBy: actor.id,
      draftId: draft ? await freeze(ctx, tx, workflow, top) : undefined,
      edit: output === null ? undefined : { output, fileIds: await requireFiles(ctx, tx, output) },
      reusesDecisions: may(actor, 'edit', 'Workflow', workflow)
        ? 'always'
        : await reuseForStarter(tx, top, family, step),
    });
    const details = { stepId, nodeId: step.nodeId, edited: output !== null, versionId: created.versionId };
    await recordAudit(ctx, tx, 'run.forked', created, { workflowId: workflow.id, runId: run.id, ...details });
    return created;
  });
  return waitMs ? awaitRun(ctx, fork, waitMs) : fork;
}

async function requireStep(ctx: RequestContext, tx: Transaction, stepId: string) {
  const readable = reach(ctx.actor, 'read', 'Run');
  const key = stepKeyOf(stepId);
  const omit = { input: true, outcome: true, entry: true };
  const found = key && (await tx.step.findFirst({ where: { ...key, run: readable }, omit, include: { run: true } }));
  return found ? { step: found, run: found.run } : notFound('step', 'stepId');
}

function requireRepeatable({ retention }: Run, { status, nodeId }: Pick<Step, 'status' | 'nodeId'>): void {
  if (retention !== 'FULL') {
    const message = 'The run is past its full retention and only its summary is left, so it cannot be forked.';
    throw new UserError('RUN_EXPIRED', message, 'stepId');
  }
  if (status === 'SKIPPED') {
    const message = `Step "${nodeId}" was skipped, so it cannot run again. Fork from the step that decided the path.`;
    throw new UserError('INPUT_INVALID', message, 'stepId');
  }
}

/** The mocks of a test run carry over to its forks. */
async function freeze(ctx: RequestContext, tx: Transaction, workflow: Workflow, { mocks }: Run): Promise<string> {
  const mocked = new Set(Object.keys((await unpackAll(tx, [mocks]))<JsonObject>(mocks) ?? {}));
  return (await freezeDraft(ctx, tx, workflow, { ir: await selectDraftIr(tx, workflow), mocked })).programId;
}

async function requireFiles(ctx: RequestContext, tx: Transaction, output: Json): Promise<string[]> {
  const ids = [...fileIdsIn(output)];
  if (ids.length === 0 || (await selectUsableFiles(ctx, tx, ids)).length === ids.length) return ids;
  throw new UserError('NOT_FOUND', '`output` names a file that does not exist, or that is not yours to use.', 'output');
}

/** Someone who can only start runs could otherwise have one approved payment made as often as they like. */
async function reuseForStarter(
  tx: Transaction,
  top: Run,
  family: Run[],
  step: Pick<Step, 'runId' | 'status' | 'exit'>,
) {
  const failed = (id: string) => family.some((run) => run.id === id && run.status === 'FAILED');
  if (step.status !== 'FAILED' || step.exit !== null || !failed(top.id) || !failed(step.runId)) return 'never';
  const where = { workflowId: top.workflowId, id: { gt: top.id }, forkedRunId: { in: family.map(({ id }) => id) } };
  return (await tx.run.findFirst({ where, select: { id: true } })) ? 'never' : 'toResume';
}

export async function readForkedFrom(ctx: RequestContext, { forkedRunId }: Run): Promise<Run | null> {
  return forkedRunId === null ? null : loadRun(ctx, forkedRunId);
}

const loadForkedStep = defineLoader<Run, Step | null>(async ({ actor }, tx, forks) => {
  const keys = forks.map((fork) => ({ runId: required(fork.forkedRunId), number: required(fork.forkedStep) }));
  const steps = await tx.step.findMany({ where: { OR: keys, run: reach(actor, 'read', 'Run') } });
  const byId = new Map(steps.map((step) => [stepIdOf(step), step]));
  return keys.map((key) => byId.get(stepIdOf(key)) ?? null);
});

export async function readForkedStep(ctx: RequestContext, run: Run): Promise<Step | null> {
  return run.forkedRunId === null ? null : loadForkedStep(ctx, run);
}
