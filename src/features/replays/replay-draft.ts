import { reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Run, Transaction } from '../../db/database.js';
import { readPast } from '../../engine/replay/read-past.js';
import { type Replayed, replay } from '../../engine/replay/replay.js';
import { compileDraft, onBench } from '../cases/bench.js';
import type { RequestContext } from '../context.js';
import { selectDraftIr } from '../workflows/drafts.js';
import { requireWorkflow } from '../workflows/workflows.js';

const DEFAULT_RUNS = 20;
/** Whether a child run is a real one shows only at the top of its family, so some of those that are found drop out. */
const FOUND_PER_RUN = 5;

export async function replayDraft(
  ctx: RequestContext,
  input: { workflowId: string; last?: number | null },
): Promise<{ runs: Replayed[]; leftOut: number }> {
  const { replayRuns, replayMs } = ctx.limits;
  const { program, runs } = await ctx.transaction(async (tx) => {
    const workflow = await requireWorkflow(ctx, tx, input.workflowId, 'edit');
    const last = input.last ?? Math.min(DEFAULT_RUNS, replayRuns);
    if (last < 1) throw new UserError('INPUT_INVALID', '`last` must be at least 1.', 'last');
    if (last > replayRuns)
      throw new UserError('LIMIT_EXCEEDED', `\`last\` is past the limit of ${replayRuns} runs.`, 'last');
    return {
      program: await compileDraft(ctx, tx, workflow, { ir: await selectDraftIr(tx, workflow) }),
      runs: await selectRealRuns(ctx, tx, workflow.id, last),
    };
  });

  return onBench(ctx, program, async ({ loadChild, now }) => {
    const deadline = performance.now() + replayMs;
    const replayed: Replayed[] = [];
    for (const { id } of runs) {
      if (ctx.signal?.aborted || performance.now() >= deadline) break;
      const past = await ctx.transaction(async (tx) => {
        const run = await tx.run.findUnique({ where: { id } });
        return run ? readPast(tx, ctx.engine, run) : undefined;
      });
      const timeoutMs = deadline - performance.now();
      const result = past && (await replay(past, { program, loadChild, now, timeoutMs, signal: ctx.signal }));
      if (result) replayed.push(result);
    }
    return { runs: replayed, leftOut: runs.length - replayed.length };
  });
}

/** Newest first. A run that was cut off from outside has no ending of its own to compare with. */
async function selectRealRuns(ctx: RequestContext, tx: Transaction, workflowId: string, last: number) {
  const real = { versionId: { not: null }, recordScope: null, retention: 'FULL' };
  const ended = [{ status: 'COMPLETED' as const }, { errorCode: { not: null }, errorNodeId: { not: null } }];
  const found: Pick<Run, 'id' | 'rootId'>[] = await tx.run.findMany({
    where: { workflowId, ...real, OR: ended, AND: reach(ctx.actor, 'read', 'Run') },
    select: { id: true, rootId: true },
    orderBy: [{ createdAt: 'desc' }, { id: 'desc' }],
    take: last * FOUND_PER_RUN,
  });
  const rootIds = found.flatMap(({ rootId }) => rootId ?? []);
  const roots = await tx.run.findMany({ where: { id: { in: rootIds }, ...real }, select: { id: true } });
  const realIds = new Set(roots.map(({ id }) => id));
  return found.filter(({ rootId }) => rootId === null || realIds.has(rootId)).slice(0, last);
}
