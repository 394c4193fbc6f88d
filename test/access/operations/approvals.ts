import { type Row, aWorkspace, admins, configurators, mutation, waitingRun } from './rows.js';

const deciders = [...configurators, 'approver'];

async function anApproval(weft) {
  const [approval] = await (await waitingRun(weft)).approvals();
  return approval.id;
}

let colleagueId: string;

export const approvals: Record<string, Row> = {
  approval: {
    allowed: deciders,
    target: anApproval,
    request: (id) => [`{ approval(id: "${id}") { id } }`],
  },
  approvalChanges: {
    allowed: deciders,
    target: aWorkspace,
    request: (id) => [`subscription { approvalChanges(workspaceId: "${id}") { type } }`],
  },
  approvalReassign: {
    allowed: admins,
    target: anApproval,
    request: (approvalId) => mutation('approvalReassign', { approvalId, roles: ['approver'] }),
    audit: 'approval.reassigned',
  },
  approvalHandOver: {
    allowed: deciders,
    async target(weft) {
      colleagueId = (await weft.as('approver')).keyId;
      return anApproval(weft);
    },
    request: (approvalId) => mutation('approvalHandOver', { approvalId, user: colleagueId }),
    audit: 'approval.handedOver',
  },
  approvals: {
    allowed: deciders,
    request: () => ['{ approvals { nodes { id } } }'],
  },
  approvalDecide: {
    allowed: deciders,
    target: anApproval,
    request: (approvalId) => mutation('approvalDecide', { approvalId, approved: true }),
    audit: 'approval.decided',
  },
};
