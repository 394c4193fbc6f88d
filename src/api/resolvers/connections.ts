import {
  deleteCapability,
  listCapabilities,
  registerCapability,
  updateCapability,
} from '../../features/capabilities/capabilities.js';
import { connectionKind, tryConnection } from '../../features/capabilities/connections.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const connections: Resolvers = {
  Query: {
    connections: (_, page, ctx) => listCapabilities(ctx, connectionKind, page),
  },
  Mutation: {
    connectionRegister: (_, { input }, ctx) => payload('connection', registerCapability(ctx, connectionKind, input)),
    connectionUpdate: (_, { input: { connectionId, ...changes } }, ctx) =>
      payload('connection', updateCapability(ctx, connectionKind, connectionId, changes)),
    connectionTry: (_, { input }, ctx) => payload('trial', tryConnection(ctx, input)),
    connectionDelete: (_, { input }, ctx) =>
      payload('deletedId', deleteCapability(ctx, connectionKind, input.connectionId)),
  },
};
