import { type Row, aWorkflow, configurators, mutation, waitingRun } from './rows.js';

export const debugging: Record<string, Row> = {
  runFork: {
    // The admin starts the run, so it is never a runner's own.
    allowed: configurators,
    target: async (weft) => (await (await waitingRun(weft)).step('review')).id,
    request: (stepId) => mutation('runFork', { stepId }),
    audit: 'run.forked',
  },
  workflowReplay: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowReplay', { workflowId }),
    audit: null,
  },
};
