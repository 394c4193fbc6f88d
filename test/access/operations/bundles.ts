import { echoFlow } from '../../support/flows.js';
import { type Row, aWorkflow, aWorkspace, configurators, mutation, readers, unique } from './rows.js';

const importOf = (workspaceId) => ({ workspaceId, text: JSON.stringify(echoFlow({ id: unique() })) });

export const bundles: Record<string, Row> = {
  workflowByKey: {
    allowed: [...readers, 'runner'],
    async target(weft) {
      await weft.create(echoFlow());
      return weft.workspaceId;
    },
    request: (id) => [`{ workflowByKey(workspaceId: "${id}", key: "echo") { id } }`],
  },
  workflowExport: {
    allowed: configurators,
    target: aWorkflow,
    request: (id) => [`{ workflowExport(workflowId: "${id}") }`],
  },
  workflowImportPreview: {
    allowed: configurators,
    target: aWorkspace,
    request: (id) => [
      'query ($input: WorkflowImportInput!) { workflowImportPreview(input: $input) { format } }',
      { input: importOf(id) },
    ],
  },
  workflowImport: {
    allowed: configurators,
    target: aWorkspace,
    request: (id) => mutation('workflowImport', importOf(id)),
    audit: 'workflow.imported',
  },
};
