import { reach } from '../../access/ability.js';
import { UserError } from '../../base/errors.js';
import type { Run } from '../../db/database.js';
import { workspaceTopic } from '../../engine/topics.js';
import type { RequestContext } from '../context.js';
import { follow } from '../follow.js';
import { requireWorkspace } from '../workspaces/workspaces.js';

interface StatusChange {
  runId: string;
  status: Run['status'];
}

/** Each change of status once, in order. The status is the one it changed to, even if the run has since moved on. */
export async function followWorkspace(ctx: RequestContext, workspaceId: string): Promise<AsyncIterable<Run>> {
  const readable = reach(ctx.actor, 'read', 'Run');
  await ctx.transaction((tx) => requireWorkspace(ctx, tx, workspaceId));

  return follow(ctx, workspaceTopic(workspaceId), async function* (notices) {
    for await (const payloads of notices) {
      while (payloads.length > 0) {
        const changes = payloads.splice(0, ctx.limits.pageSize).map(parseChange);
        const where = { id: { in: changes.map(({ runId }) => runId) }, AND: readable };
        const runs = await ctx.transaction((tx) => tx.run.findMany({ where }));
        const runsById = new Map(runs.map((run) => [run.id, run]));
        for (const { runId, status } of changes) {
          const run = runsById.get(runId);
          if (run) yield { ...run, status };
        }
      }
    }
  });
}

/** Changes of status are not stored, so a gap cannot be filled. The subscriber is told, not left with a wrong picture. */
function parseChange(payload: string | undefined): StatusChange {
  if (payload !== undefined) return JSON.parse(payload) as StatusChange;
  throw new UserError('CHANGES_MISSED', 'Some changes may have been missed. Subscribe again, then reload the runs.');
}
