import type { ShownApprovalFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import type { Viewer } from '../shell/viewer.js';

export type Approval = ShownApprovalFragment;

graphql(`
  fragment ShownApproval on Approval {
    id
    status
    workspaceId
    workflowName
    runId
    title
    instructions
    context
    form
    quorum
    excludeStarter
    canDecide
    createdAt
    dueAt
    closedAt
    startedBy {
      id
      name
    }
    handedOverBy {
      id
    }
    assignees {
      anyone
      roles
      unknownUsers
      users {
        id
        name
      }
    }
    decisions {
      approved
      comment
      data
      at
      decidedBy {
        id
        name
      }
    }
  }
`);

export const nameOf = ({ name }: { name?: string | null }) => name ?? 'A deleted key or schedule';

export function mayIn(viewer: Viewer, { workspaceId }: Approval, permission: string): boolean {
  return viewer.workspaces.find(({ id }) => id === workspaceId)?.permissions.includes(permission) ?? false;
}

function isDecidedBy({ principal }: Viewer, { decisions }: Approval): boolean {
  return decisions.some(({ decidedBy }) => decidedBy.id === principal.id);
}

/** Why it does not wait for the viewer's decision. */
export function whyNot(viewer: Viewer, approval: Approval): string {
  const { status, decisions, quorum } = approval;
  const isViewer = ({ id }: { id: string }) => id === viewer.principal.id;
  const last = decisions.at(-1);
  if (status === 'OVERDUE') return 'Its deadline passed before it was decided.';
  if (status === 'CANCELLED') return 'Its step or its run ended before it was decided.';
  if (status !== 'OPEN' && last)
    return `${isViewer(last.decidedBy) ? 'You' : nameOf(last.decidedBy)} ${status.toLowerCase()} this.`;
  if (isDecidedBy(viewer, approval)) return `You approved this. It needs ${quorum - decisions.length} more.`;
  if (!mayIn(viewer, approval, 'approvals.decide')) return 'Your roles do not let you decide approvals here.';
  if (approval.excludeStarter && isViewer(approval.startedBy))
    return 'You started this run, so someone else has to decide.';
  return approval.handedOverBy.some(isViewer) ? 'You handed this over.' : 'This is for others to decide.';
}
