import { echoFlow } from '../../support/flows.js';
import { type Row, aWorkflow, configurators, mutation, readers, unique } from './rows.js';

async function withCanary(weft) {
  const workflow = await weft.publish(echoFlow({ id: unique() }));
  await workflow.publish(undefined, { canaryPercent: 10 });
  return workflow.id;
}

export const releases: Record<string, Row> = {
  workflowDiff: {
    allowed: readers,
    target: aWorkflow,
    request: (id) => [`{ workflowDiff(workflowId: "${id}", from: "1.0.0", to: "draft") { breaking } }`],
  },
  workflowRollback: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowRollback', { workflowId, version: '1.0.0' }),
    audit: 'workflow.rolledBack',
  },
  workflowDraftRestore: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowDraftRestore', { workflowId, version: '1.0.0', expectedRevision: 1 }),
    audit: 'workflow.draftRestored',
  },
  canaryUpdate: {
    allowed: configurators,
    target: withCanary,
    request: (workflowId) => mutation('canaryUpdate', { workflowId, percent: 50 }),
    audit: 'canary.updated',
  },
  canaryPromote: {
    allowed: configurators,
    target: withCanary,
    request: (workflowId) => mutation('canaryPromote', { workflowId }),
    audit: 'canary.promoted',
  },
  canaryAbort: {
    allowed: configurators,
    target: withCanary,
    request: (workflowId) => mutation('canaryAbort', { workflowId }),
    audit: 'canary.aborted',
  },
};
