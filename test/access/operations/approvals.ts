import { type Row, configurators, mutation, waitingRun } from './rows.js';

const deciders = [...configurators, 'approver'];

export const approvals: Record<string, Row> = {
  approvals: {
    allowed: deciders,
    request: () => ['{ approvals { nodes { id } } }'],
  },
  approvalDecide: {
    allowed: deciders,
    async target(weft) {
      const [approval] = await (await waitingRun(weft)).approvals();
      return approval.id;
    },
    request: (approvalId) => mutation('approvalDecide', { approvalId, approved: true }),
    audit: 'approval.decided',
  },
};
