import { listApprovals, loadPendingApprovals, loadRequest } from '../../features/approvals/approvals.js';
import { decideApproval } from '../../features/approvals/decide.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const approvals: Resolvers = {
  Query: {
    approvals: (_, page, ctx) => listApprovals(ctx, page),
  },
  Mutation: {
    approvalDecide: (_, { input }, ctx) => payload('approval', decideApproval(ctx, input)),
  },
  Run: {
    pendingApprovals: ({ id }, _, ctx) => loadPendingApprovals(ctx, id),
  },
  Approval: {
    title: async (approval, _, ctx) => (await loadRequest(ctx, approval)).title,
    instructions: async (approval, _, ctx) => (await loadRequest(ctx, approval)).instructions,
    context: async (approval, _, ctx) => (await loadRequest(ctx, approval)).context,
    form: async (approval, _, ctx) => (await loadRequest(ctx, approval)).form,
  },
};
