import { findApproval, loadCanDecide, loadPendingApprovals } from '../../features/approvals/approvals.js';
import { assigneesOf, loadDecisions, loadRequest, loadUnknownUsers } from '../../features/approvals/contents.js';
import { decideApproval } from '../../features/approvals/decide.js';
import { type ApprovalChange, followApprovals, listApprovals } from '../../features/approvals/inbox.js';
import { handOverApproval, reassignApproval } from '../../features/approvals/reassign.js';
import { loadPrincipal } from '../../features/principals.js';
import type { Resolvers } from '../generated/resolvers.js';
import { payload } from '../payload.js';

export const approvals: Resolvers = {
  Query: {
    approval: (_, { id }, ctx) => findApproval(ctx, id),
    approvals: (_, request, ctx) => listApprovals(ctx, request),
  },
  Mutation: {
    approvalDecide: (_, { input }, ctx) => payload('approval', decideApproval(ctx, input)),
    approvalReassign: (_, { input }, ctx) => payload('approval', reassignApproval(ctx, input)),
    approvalHandOver: (_, { input }, ctx) => payload('approval', handOverApproval(ctx, input)),
  },
  Subscription: {
    approvalChanges: {
      subscribe: (_, input, ctx) => followApprovals(ctx, input),
      resolve: (change: ApprovalChange) => change,
    },
  },
  Run: {
    pendingApprovals: ({ id }, _, ctx) => loadPendingApprovals(ctx, id),
  },
  Approval: {
    title: async (approval, _, ctx) => (await loadRequest(ctx, approval)).title,
    instructions: async (approval, _, ctx) => (await loadRequest(ctx, approval)).instructions,
    context: async (approval, _, ctx) => (await loadRequest(ctx, approval)).context,
    form: async (approval, _, ctx) => (await loadRequest(ctx, approval)).form,
    startedBy: ({ startedBy }, _, ctx) => loadPrincipal(ctx, startedBy),
    assignees: (approval) => assigneesOf(approval),
    handedOverBy: ({ handedOverBy }, _, ctx) => handedOverBy.map((id) => loadPrincipal(ctx, id)),
    decisions: (approval, _, ctx) => loadDecisions(ctx, approval),
    canDecide: ({ id }, _, ctx) => loadCanDecide(ctx, id),
  },
  ApprovalAssignees: {
    users: ({ userIds }, _, ctx) => userIds.map((id) => loadPrincipal(ctx, id)),
    unknownUsers: ({ approval }, _, ctx) => loadUnknownUsers(ctx, approval),
  },
  Decision: {
    decidedBy: ({ decidedBy }, _, ctx) => loadPrincipal(ctx, decidedBy),
  },
};
