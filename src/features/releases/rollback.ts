import { recordAudit } from '../../access/audit.js';
import type { RequestContext } from '../context.js';
import { requireVersion } from '../workflows/versions.js';
import { type Workflow, lockWorkflow, setRelease } from '../workflows/workflows.js';
import { requireRunnable } from './runnable.js';

/** Gives all new runs to a published version, and so ends a canary. Runs in flight keep the version they started on. */
export function rollBackWorkflow(
  ctx: RequestContext,
  input: { workflowId: string; version: string },
): Promise<Workflow> {
  return ctx.transaction(async (tx) => {
    const workflow = await lockWorkflow(ctx, tx, input.workflowId);
    const version = await requireVersion(tx, workflow, input.version);
    if (version.id !== workflow.liveVersionId) await requireRunnable(ctx, tx, workflow, version);
    await recordAudit(ctx, tx, 'workflow.rolledBack', workflow, {
      version: version.number,
      endedCanary: workflow.canaryVersionId !== null,
    });
    return setRelease(tx, workflow, { liveVersionId: version.id });
  });
}
