import { registerModel, registerTool } from '../../features/capabilities/register.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const capabilities: Resolvers = {
  Mutation: {
    modelRegister: (_, { input }, ctx) => payload('model', registerModel(ctx, input)),
    toolRegister: (_, { input }, ctx) => payload('tool', registerTool(ctx, input)),
  },
};
