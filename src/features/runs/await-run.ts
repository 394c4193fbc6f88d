import { required } from '../../base/required.js';
import type { Run } from '../../db/database.js';
import { selectRun } from '../../db/run-rows.js';
import { isFinal } from '../../engine/status.js';
import { runTopic } from '../../engine/topics.js';
import { selectPendingApprovals } from '../approvals/approvals.js';
import type { RequestContext } from '../context.js';
import { follow } from '../follow.js';
import { withPatience } from '../patience.js';

/** The run once it has finished or waits for a person, or as it is after `waitMs`. Holds no connection meanwhile. */
export async function awaitRun(ctx: RequestContext, started: Run, waitMs: number): Promise<Run> {
  const givenUp = new AbortController();
  const patient = withPatience(ctx, givenUp.signal);
  const looks = await follow(patient, runTopic(started.id), async function* (notices) {
    // Whatever the first notices say, the run may have come to rest before them.
    if (!(await notices.next()).done) yield await lookAt(patient, started.id);
    for await (const statuses of notices) {
      // A run that merely takes a step is not read again.
      if (statuses.some((status) => status !== '' && status !== 'RUNNING')) yield await lookAt(patient, started.id);
    }
  });
  const giveUp = () => {
    givenUp.abort();
    void looks.return();
  };
  const timer = setTimeout(giveUp, ctx.signal?.aborted ? 0 : waitMs);
  ctx.signal?.addEventListener('abort', giveUp);

  let latest = started;
  try {
    for await (const { run, atRest } of looks) {
      latest = run;
      if (atRest) return run;
    }
    return (await lookAt(ctx, started.id)).run;
  } catch (error) {
    // The run has started, and the caller must learn its id whatever became of the wait.
    ctx.log.warn({ err: error, runId: started.id }, 'Could not wait for a run');
    return latest;
  } finally {
    clearTimeout(timer);
    ctx.signal?.removeEventListener('abort', giveUp);
  }
}

async function lookAt(ctx: RequestContext, runId: string): Promise<{ run: Run; atRest: boolean }> {
  const run = required((await ctx.transaction((tx) => tx.queryLast<Run>(selectRun(runId))))[0]);
  if (run.status !== 'WAITING') return { run, atRest: isFinal(run.status) };
  const [approvals = []] = await ctx.transaction((tx) => selectPendingApprovals(ctx, tx, [runId]));
  return { run, atRest: approvals.length > 0 };
}
