import { findStep, loadPassCount, listRunNodes, searchSteps } from '../../features/runs/find-steps.js';
import { loadChildRun } from '../../features/runs/runs.js';
import { durationOf, loadStepDetails, loadStepStates, stepIdOf, usageOf } from '../../features/runs/steps.js';
import type { Resolvers } from '../generated/resolvers.js';

export const steps: Resolvers = {
  Run: {
    steps: ({ id }, page, ctx) => searchSteps(ctx, id, page),
    step: (run, { id }, ctx) => findStep(ctx, run.id, id),
    nodes: ({ id }, { first }, ctx) => listRunNodes(ctx, id, first),
  },
  Step: {
    id: stepIdOf,
    durationMs: durationOf,
    usage: usageOf,
    passCount: (step, _, ctx) => loadPassCount(ctx, step),
    childRun: (step, _, ctx) => loadChildRun(ctx, step),
    input: async (step, _, ctx) => (await loadStepDetails(ctx, step)).input,
    output: async (step, _, ctx) => (await loadStepDetails(ctx, step)).output,
    branches: async (step, _, ctx) => (await loadStepDetails(ctx, step)).branches,
    error: async (step, _, ctx) => (await loadStepDetails(ctx, step)).error,
    stateBefore: async (step, _, ctx) => (await loadStepStates(ctx, step))?.stateBefore ?? null,
    stateChanges: async (step, _, ctx) => (await loadStepStates(ctx, step))?.stateChanges ?? null,
  },
};
