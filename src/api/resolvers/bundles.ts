import { exportWorkflow } from '../../features/bundles/export/export-workflow.js';
import { importWorkflow, previewImport } from '../../features/bundles/import/import-workflow.js';
import { ImportRefused } from '../../features/bundles/import/report.js';
import { findWorkflowByKey } from '../../features/workflows/workflows.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payloadOf } from '../payload.js';

const reportOf = (error: Error) => ({ report: error instanceof ImportRefused ? error.report : null });

export const bundles: Resolvers = {
  Query: {
    workflowByKey: (_, input, ctx) => findWorkflowByKey(ctx, input),
    workflowExport: (_, input, ctx) => exportWorkflow(ctx, input),
    workflowImportPreview: (_, { input }, ctx) => previewImport(ctx, input),
  },
  Mutation: {
    async workflowImport(_, { input }, ctx) {
      const outcome = await payloadOf(importWorkflow(ctx, input), reportOf);
      return { ...outcome, diagnostics: outcome.report?.diagnostics ?? [] };
    },
  },
};
