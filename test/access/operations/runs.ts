import { type Row, aWorkflow, aWorkspace, configurators, mutation, readers, waitingRun } from './rows.js';

// The admin starts these, so they are never a runner's own.
const aRun = async (weft) => (await waitingRun(weft)).id;

export const runs: Record<string, Row> = {
  run: {
    allowed: readers,
    target: aRun,
    request: (id) => [`{ run(id: "${id}") { input steps { nodes { input } } pendingApprovals { title } } }`],
  },
  runStart: {
    allowed: [...configurators, 'runner'],
    target: aWorkflow,
    request: (workflowId) => mutation('runStart', { workflowId }),
    audit: 'run.started',
  },
  runCancel: {
    allowed: configurators,
    target: aRun,
    request: (runId) => mutation('runCancel', { runId }),
    audit: 'run.cancelled',
  },
  runEvents: {
    allowed: readers,
    target: aRun,
    request: (id) => [`subscription { runEvents(runId: "${id}") { type } }`],
  },
  workspaceRuns: {
    allowed: [...readers, 'runner'],
    target: aWorkspace,
    request: (id) => [`subscription { workspaceRuns(workspaceId: "${id}") { id } }`],
  },
};
