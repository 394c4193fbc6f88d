import {
  deleteCapability,
  listCapabilities,
  registerCapability,
  updateCapability,
} from '../../features/capabilities/capabilities.js';
import { toolKind, tryTool } from '../../features/capabilities/tools.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const tools: Resolvers = {
  Query: {
    tools: (_, page, ctx) => listCapabilities(ctx, toolKind, page),
  },
  Mutation: {
    toolRegister: (_, { input }, ctx) => payload('tool', registerCapability(ctx, toolKind, input)),
    toolUpdate: (_, { input: { toolId, ...changes } }, ctx) =>
      payload('tool', updateCapability(ctx, toolKind, toolId, changes)),
    toolTry: (_, { input }, ctx) => payload('trial', tryTool(ctx, input)),
    toolDelete: (_, { input }, ctx) => payload('deletedId', deleteCapability(ctx, toolKind, input.toolId)),
  },
};
