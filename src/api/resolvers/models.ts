import {
  deleteCapability,
  listCapabilities,
  registerCapability,
  updateCapability,
} from '../../features/capabilities/capabilities.js';
import { modelKind, tryModel } from '../../features/capabilities/models.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const models: Resolvers = {
  Query: {
    models: (_, page, ctx) => listCapabilities(ctx, modelKind, page),
  },
  Mutation: {
    modelRegister: (_, { input }, ctx) => payload('model', registerCapability(ctx, modelKind, input)),
    modelUpdate: (_, { input: { modelId, ...changes } }, ctx) =>
      payload('model', updateCapability(ctx, modelKind, modelId, changes)),
    modelTry: (_, { input }, ctx) => payload('trial', tryModel(ctx, input)),
    modelDelete: (_, { input }, ctx) => payload('deletedId', deleteCapability(ctx, modelKind, input.modelId)),
  },
  Model: {
    inputUsdPerMillion: ({ usdPerMillion }) => usdPerMillion?.input ?? null,
    outputUsdPerMillion: ({ usdPerMillion }) => usdPerMillion?.output ?? null,
  },
};
