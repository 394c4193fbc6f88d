import { echoFlow } from '../../support/flows.js';
import { type Row, aWorkflow, aWorkspace, configurators, members, mutation, readers, unique } from './rows.js';

export const workflows: Record<string, Row> = {
  workflow: {
    allowed: [...readers, 'runner'],
    target: aWorkflow,
    request: (id) => [`{ workflow(id: "${id}") { key inputSchema liveVersion { version } } }`],
  },
  nodeTypes: {
    allowed: [...members, 'operator'],
    request: () => ['{ nodeTypes { type } }'],
  },
  workflowCheck: {
    allowed: readers,
    target: aWorkspace,
    request: (id) => [`{ workflowCheck(workspaceId: "${id}", ir: {}) { code } }`],
  },
  workflowInputSchema: {
    allowed: readers,
    request: () => ['{ workflowInputSchema(ir: {}) }'],
  },
  workflowCreate: {
    allowed: configurators,
    target: aWorkspace,
    request: (workspaceId) => mutation('workflowCreate', { workspaceId, ir: echoFlow({ id: unique() }) }),
    audit: 'workflow.created',
  },
  workflowDraftSave: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowDraftSave', { workflowId, ir: echoFlow(), expectedRevision: 1 }),
    audit: 'workflow.draftSaved',
  },
  workflowPublish: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('workflowPublish', { workflowId }),
    audit: 'workflow.published',
  },
};
