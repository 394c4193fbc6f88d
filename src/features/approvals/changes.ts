import { UserError } from '../../base/errors.js';
import type { Approval, Transaction } from '../../db/database.js';
import { notify } from '../../db/notify.js';

export interface Change {
  type: 'OPENED' | 'DECIDED' | 'REASSIGNED' | 'CLOSED';
  approvalId: string;
}

/** Of a tenant, or of one workspace. */
export function approvalsTopic(scopeId: string): string {
  return `approvals:${scopeId}`;
}

export function announce(
  tx: Transaction,
  type: Change['type'],
  { id, tenantId, workspaceId }: Pick<Approval, 'id' | 'tenantId' | 'workspaceId'>,
): void {
  const payload = JSON.stringify({ type, approvalId: id } satisfies Change);
  for (const scopeId of [tenantId, workspaceId]) notify(tx, approvalsTopic(scopeId), payload);
}

/** Changes are not stored, so a gap cannot be filled. The subscriber is told, not left with a wrong inbox. */
export function parseChange(payload: string | undefined): Change {
  if (payload !== undefined) return JSON.parse(payload) as Change;
  throw new UserError('CHANGES_MISSED', 'Some changes may have been missed. Subscribe again, then reload the inbox.');
}
