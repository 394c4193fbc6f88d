import { forkRun, readForkedFrom, readForkedStep } from '../../features/forks/fork-run.js';
import { replayDraft } from '../../features/replays/replay-draft.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const debugging: Resolvers = {
  Mutation: {
    runFork: (_, { input }, ctx) => payload('run', forkRun(ctx, input)),
    workflowReplay: (_, { input }, ctx) => payload('replay', replayDraft(ctx, input)),
  },
  Run: {
    forkedFrom: (run, _, ctx) => readForkedFrom(ctx, run),
    forkedStep: (run, _, ctx) => readForkedStep(ctx, run),
  },
};
