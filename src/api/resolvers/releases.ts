import { abortCanary, promoteCanary, readCanary, updateCanary } from '../../features/releases/canary.js';
import { compareCanary } from '../../features/releases/comparison.js';
import { diffVersions } from '../../features/releases/diff.js';
import { rollBackWorkflow } from '../../features/releases/rollback.js';
import { restoreDraft } from '../../features/workflows/drafts.js';
import { loadVersion } from '../../features/workflows/versions.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const releases: Resolvers = {
  Query: {
    workflowDiff: (_, input, ctx) => diffVersions(ctx, input),
  },
  Mutation: {
    workflowRollback: (_, { input }, ctx) => payload('workflow', rollBackWorkflow(ctx, input)),
    workflowDraftRestore: (_, { input }, ctx) => payload('workflow', restoreDraft(ctx, input)),
    canaryUpdate: (_, { input }, ctx) => payload('workflow', updateCanary(ctx, input)),
    canaryPromote: (_, { input }, ctx) => payload('workflow', promoteCanary(ctx, input)),
    canaryAbort: (_, { input }, ctx) => payload('workflow', abortCanary(ctx, input)),
  },
  Workflow: {
    canary: (workflow, _, ctx) => readCanary(ctx, workflow),
  },
  Canary: {
    version: ({ versionId }, _, ctx) => loadVersion(ctx, versionId),
    comparison: (canary, _, ctx) => compareCanary(ctx, canary),
  },
};
