import { loadPrincipal } from '../../features/principals.js';
import { listRuns } from '../../features/runs/list-runs.js';
import {
  createSchedule,
  deleteSchedule,
  setPaused,
  updateSchedule,
} from '../../features/schedules/change-schedules.js';
import {
  findSchedule,
  lastTickOf,
  listSchedules,
  loadLastRun,
  nextTicksOf,
  readInput,
} from '../../features/schedules/schedules.js';
import { loadWorkflow } from '../../features/workflows/workflows.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const schedules: Resolvers = {
  Query: {
    schedule: (_, { id }, ctx) => findSchedule(ctx, id),
  },
  Mutation: {
    scheduleCreate: (_, { input }, ctx) => payload('schedule', createSchedule(ctx, input)),
    scheduleUpdate: (_, { input }, ctx) => payload('schedule', updateSchedule(ctx, input)),
    schedulePause: (_, { input }, ctx) => payload('schedule', setPaused(ctx, input, true)),
    scheduleResume: (_, { input }, ctx) => payload('schedule', setPaused(ctx, input, false)),
    scheduleDelete: (_, { input }, ctx) => payload('deletedId', deleteSchedule(ctx, input)),
  },
  Workspace: {
    schedules: ({ id }, request, ctx) => listSchedules(ctx, { workspaceId: id }, request),
  },
  Workflow: {
    schedules: ({ id }, request, ctx) => listSchedules(ctx, { workflowId: id }, request),
  },
  Schedule: {
    workflow: ({ workflowId }, _, ctx) => loadWorkflow(ctx, workflowId),
    input: (schedule, _, ctx) => readInput(ctx, schedule),
    paused: ({ nextRunAt }) => nextRunAt === null,
    nextTicks: (schedule, { count }) => nextTicksOf(schedule, count),
    createdBy: ({ createdBy }, _, ctx) => loadPrincipal(ctx, createdBy),
    lastTick: (schedule, _, ctx) => lastTickOf(ctx, schedule),
    lastRun: (schedule, _, ctx) => loadLastRun(ctx, schedule),
    runs: ({ id, workflowId }, request, ctx) => listRuns(ctx, { workflowId, startedBy: id }, request),
  },
};
