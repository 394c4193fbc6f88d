import { readScope } from '../../features/members/grants.js';
import { deleteProvider, readProvider, setProvider } from '../../features/single-sign-on/provider.js';
import { finishOidc, startOidc } from '../../features/single-sign-on/sign-in.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload, payloadOf } from '../payload.js';

export const singleSignOn: Resolvers = {
  Query: {
    oidcProvider: (_, __, ctx) => readProvider(ctx),
  },
  Mutation: {
    oidcProviderSet: (_, { input }, ctx) => payload('provider', setProvider(ctx, input)),
    oidcProviderDelete: (_, { input }, ctx) => payload('deletedId', deleteProvider(ctx, input)),
    oidcStart: (_, { input }, ctx) => payloadOf(startOidc(ctx, input)),
    oidcFinish: (_, { input }, ctx) => payloadOf(finishOidc(ctx, input)),
  },
  OidcProvider: {
    hasClientSecret: ({ sealedSecret }) => sealedSecret !== null,
  },
  GroupMapping: {
    workspace: (mapping, _, ctx) => readScope(ctx, mapping),
  },
};
