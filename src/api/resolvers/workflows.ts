import { CasesFailed } from '../../features/cases/gate.js';
import { DraftInvalid, checkIr, loadDiagnostics } from '../../features/workflows/diagnostics.js';
import { createWorkflow, readDraft, saveDraft } from '../../features/workflows/drafts.js';
import { inputSchemaOfIr, readInputSchema } from '../../features/workflows/input-schema.js';
import { listNodeTypes } from '../../features/workflows/node-types.js';
import { publishWorkflow } from '../../features/releases/publish.js';
import { findVersion, listVersions, readVersion, readVersionIr } from '../../features/workflows/versions.js';
import { findWorkflow, listWorkflows } from '../../features/workflows/workflows.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

const reasonsOf = (error: Error) => ({
  diagnostics: error instanceof DraftInvalid ? error.diagnostics : [],
  casesReport: error instanceof CasesFailed ? error.report : null,
});

export const workflows: Resolvers = {
  Query: {
    workflow: (_, { id }, ctx) => findWorkflow(ctx, id),
    nodeTypes: (_, __, ctx) => listNodeTypes(ctx),
    workflowCheck: (_, input, ctx) => checkIr(ctx, input),
    workflowInputSchema: (_, { ir }, ctx) => inputSchemaOfIr(ctx, ir),
  },
  Mutation: {
    workflowCreate: (_, { input }, ctx) => payload('workflow', createWorkflow(ctx, input)),
    workflowDraftSave: (_, { input }, ctx) => payload('workflow', saveDraft(ctx, input)),
    workflowPublish: (_, { input }, ctx) => payloadOf(publishWorkflow(ctx, input), reasonsOf),
  },
  Workspace: {
    workflows: ({ id }, page, ctx) => listWorkflows(ctx, id, page),
  },
  Workflow: {
    draft: (workflow, _, ctx) => readDraft(ctx, workflow),
    liveVersion: ({ liveVersionId }, _, ctx) => readVersion(ctx, liveVersionId),
    inputSchema: (workflow, _, ctx) => readInputSchema(ctx, workflow),
    versions: (workflow, page, ctx) => listVersions(ctx, workflow, page),
    version: (workflow, { version }, ctx) => findVersion(ctx, workflow, version),
  },
  Draft: {
    diagnostics: (draft, _, ctx) => loadDiagnostics(ctx, draft),
  },
  WorkflowVersion: {
    version: ({ number }) => number,
    ir: (version, _, ctx) => readVersionIr(ctx, version),
  },
};
