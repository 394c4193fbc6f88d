import type { Json } from '../base/json.js';
import type { Transaction, Wait } from '../db/database.js';
import { readWaitRequests } from '../engine/trace/read-waits.js';
import type { RequestContext } from './context.js';

/** The input of a `human` step. */
export type ApprovalRequest = { title: string; instructions: string | null; context: Json; form: Json };

/** An approval closes at its deadline, whether or not a worker has noticed yet. */
export function openApprovals({ clock }: RequestContext) {
  return { kind: 'approval', status: 'OPEN' as const, OR: [{ dueAt: null }, { dueAt: { gt: clock.now() } }] };
}

export async function selectRequests(tx: Transaction, waits: Wait[]): Promise<ApprovalRequest[]> {
  return (await readWaitRequests(tx, waits)) as ApprovalRequest[];
}
