import { listCapabilities, registerCapability } from '../../features/capabilities/capabilities.js';
import { importTools } from '../../features/capabilities/import-tools.js';
import { deleteTool, toolKind, tryTool, updateTool } from '../../features/capabilities/tools.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const tools: Resolvers = {
  Query: {
    tools: (_, page, ctx) => listCapabilities(ctx, toolKind, page),
  },
  Mutation: {
    toolRegister: (_, { input }, ctx) => payload('tool', registerCapability(ctx, toolKind, input)),
    toolsImport: (_, { input }, ctx) => payloadOf(importTools(ctx, input)),
    toolUpdate: (_, { input: { toolId, ...changes } }, ctx) => payload('tool', updateTool(ctx, toolId, changes)),
    toolTry: (_, { input }, ctx) => payload('trial', tryTool(ctx, input)),
    toolDelete: (_, { input }, ctx) => payload('deletedId', deleteTool(ctx, input.toolId)),
  },
};
