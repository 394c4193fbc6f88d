import { type RunEvent, followRun } from '../../features/runs/follow-run.js';
import { followWorkspace } from '../../features/runs/follow-workspace.js';
import { listRuns } from '../../features/runs/list-runs.js';
import {
  type Run,
  cancelRun,
  findRun,
  loadDetail,
  loadRunEnding,
  loadRunInput,
  readParent,
  readRunIr,
} from '../../features/runs/runs.js';
import { startRun } from '../../features/runs/start-run.js';
import { readVersion } from '../../features/workflows/versions.js';
import { loadWorkflow } from '../../features/workflows/workflows.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const runs: Resolvers = {
  Query: {
    run: (_, { id }, ctx) => findRun(ctx, id),
  },
  Mutation: {
    runStart: (_, { input }, ctx) => payload('run', startRun(ctx, input)),
    runCancel: (_, { input }, ctx) => payload('run', cancelRun(ctx, input)),
  },
  Subscription: {
    runEvents: {
      subscribe: (_, input, ctx) => followRun(ctx, input),
      resolve: (event: RunEvent) => event,
    },
    workspaceRuns: {
      subscribe: (_, { workspaceId }, ctx) => followWorkspace(ctx, workspaceId),
      resolve: (run: Run) => run,
    },
  },
  Workspace: {
    runs: ({ id }, page, ctx) => listRuns(ctx, { workspaceId: id }, page),
  },
  Workflow: {
    runs: ({ id, workspaceId }, page, ctx) => listRuns(ctx, { workspaceId, workflowId: id }, page),
  },
  Run: {
    workflow: ({ workflowId }, _, ctx) => loadWorkflow(ctx, workflowId),
    version: ({ versionId }, _, ctx) => readVersion(ctx, versionId),
    parent: (run, _, ctx) => readParent(ctx, run),
    detail: ({ id }, _, ctx) => loadDetail(ctx, id),
    ir: (run, _, ctx) => readRunIr(ctx, run),
    input: (run, _, ctx) => loadRunInput(ctx, run),
    output: async (run, _, ctx) => (await loadRunEnding(ctx, run)).output,
    error: async (run, _, ctx) => (await loadRunEnding(ctx, run)).error,
    usage: (run) => run,
  },
};
