import type { Logger } from '../base/log.js';
import type { Run } from '../db/database.js';
import { RunLost } from '../engine/journal/journal.js';
import type { Observer } from '../engine/observer.js';
import type { Metrics } from './metrics.js';
import type { Spans } from './spans.js';

/** Gives out ids, statuses, times and error codes, and never a value or a message of the run's. */
export function observeRuns(log: Logger, metrics: Metrics, spans: Spans | undefined): Observer {
  return {
    holdBegan({ run, program, fresh, takenOver }) {
      if (takenOver) {
        log.warn(idsOf(run), 'A run was taken over');
        metrics.takeovers.inc();
      } else if (fresh) log.info(idsOf(run), 'A run started');
      else log.debug(idsOf(run), 'A run resumed');
      metrics.runsHeld.inc();
      const span = spans?.beginHold(run);
      return {
        stepsChanged(steps) {
          for (const step of steps) {
            const { startedAt, finishedAt, status } = step;
            const type = program.nodes.get(step.nodeId)?.spec.type;
            if (!type || !startedAt || !finishedAt) continue;
            // The step may have begun by another machine's clock.
            const seconds = Math.max(0, finishedAt.getTime() - startedAt.getTime()) / 1000;
            metrics.stepSeconds.observe({ node_type: type, status: status.toLowerCase() }, seconds);
            span?.addStep(step, type);
          }
        },
        ended(error) {
          metrics.runsHeld.dec();
          if (error instanceof RunLost) log.info(idsOf(run), 'A run was cancelled or lost while it was held');
          span?.end(error === undefined ? undefined : error instanceof RunLost ? 'RUN_LOST' : 'INTERNAL');
        },
      };
    },
    runEnded(run) {
      metrics.runsFinished.inc({ status: run.status.toLowerCase() });
      log.info({ ...idsOf(run), status: run.status, errorCode: run.errorCode ?? undefined }, 'A run ended');
    },
  };
}

function idsOf({ tenantId, workflowId, id }: Run) {
  return { tenantId, workflowId, runId: id };
}
