import { echoFlow } from '../../support/flows.js';
import { type Row, aWorkflow, configurators, mutation, unique } from './rows.js';

const definition = { name: 'Echoes' };

async function aWorkflowWithCase(weft) {
  const workflowId = await aWorkflow(weft);
  await weft.mutate('caseSave', { workflowId, definition });
  return workflowId;
}

async function aFinishedRun(weft) {
  const workflow = await weft.publish(echoFlow({ id: unique() }));
  return (await workflow.start().untilFinished()).id;
}

export const cases: Record<string, Row> = {
  caseSave: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('caseSave', { workflowId, definition }),
    audit: 'case.saved',
  },
  caseCreateFromRun: {
    allowed: configurators,
    target: aFinishedRun,
    request: (runId) => mutation('caseCreateFromRun', { runId, name: unique() }),
    audit: 'case.saved',
  },
  caseDelete: {
    allowed: configurators,
    target: aWorkflowWithCase,
    request: (workflowId) => mutation('caseDelete', { workflowId, name: definition.name }),
    audit: 'case.deleted',
  },
  casesRun: {
    allowed: configurators,
    target: aWorkflowWithCase,
    request: (workflowId) => mutation('casesRun', { workflowId }),
    audit: null,
  },
  casesRequire: {
    allowed: configurators,
    target: aWorkflow,
    request: (workflowId) => mutation('casesRequire', { workflowId, required: true }),
    audit: 'workflow.casesRequired',
  },
};
