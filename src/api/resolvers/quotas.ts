import { loadWorkspaceBudgets, setQuotas } from '../../features/quotas/quotas.js';
import { listUsage } from '../../features/quotas/usage.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const quotas: Resolvers = {
  Query: {
    usage: (_, request, ctx) => listUsage(ctx, request),
  },
  Mutation: {
    tenantQuotaSet: (_, { input }, ctx) => payload('tenant', setQuotas(ctx, input)),
  },
  Tenant: {
    workspaceBudgets: ({ id }, _, ctx) => loadWorkspaceBudgets(ctx, id),
  },
};
