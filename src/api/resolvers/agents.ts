import { agentKind, registerAgent, tryAgent, updateAgent } from '../../features/agents/agents.js';
import { deleteCapability, listCapabilities } from '../../features/capabilities/capabilities.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const agents: Resolvers = {
  Query: {
    agents: (_, page, ctx) => listCapabilities(ctx, agentKind, page),
  },
  Mutation: {
    agentRegister: (_, { input }, ctx) => payload('agent', registerAgent(ctx, input)),
    agentUpdate: (_, { input }, ctx) => payload('agent', updateAgent(ctx, input)),
    agentTry: (_, { input }, ctx) => payload('trial', tryAgent(ctx, input)),
    agentDelete: (_, { input }, ctx) => payload('deletedId', deleteCapability(ctx, agentKind, input.agentId)),
  },
};
