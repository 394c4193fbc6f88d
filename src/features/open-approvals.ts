/** Which approvals are open, and whose they are, as conditions for a query. */
import { may, reach } from '../access/ability.js';
import type { Actor } from '../access/actor.js';
import type { Json } from '../base/json.js';
import type { Prisma, Transaction, Wait } from '../db/database.js';
import { readWaitRequests } from '../engine/trace/read-waits.js';
import type { RequestContext } from './context.js';

type Where = Prisma.ApprovalWhereInput;

/** The input of a `human` step. */
export type ApprovalRequest = { title: string; instructions: string | null; context: Json; form: Json };

/** An entry of `assignees`. It is a stored format. An `unknown` user is found by their email, should they join. */
export type Assignee = 'anyone' | `${'role' | 'user' | 'unknown'}:${string}`;

export const NO_APPROVALS: Where = { id: { in: [] } };

/** An approval closes at its deadline, whether or not a worker has noticed yet. */
export function openApprovals({ clock }: RequestContext): Where {
  return { status: 'OPEN', wait: { OR: [{ dueAt: null }, { dueAt: { gt: clock.now() } }] } };
}

export function entriesFor({ id, email }: Actor): Assignee[] {
  return email ? [`user:${id}`, `unknown:${email}`] : [`user:${id}`];
}

/** Those that list the actor, by name or by a role that it holds there. Being listed gives no right to decide. */
export function listing(actor: Actor, column: 'assignees' | 'formerAssignees'): Where {
  if (!may(actor, 'decide', 'Approval')) return NO_APPROVALS;
  const byRole = actor.grants.map(({ role, workspaceId }) => ({
    [column]: { has: `role:${role}` satisfies Assignee },
    workspaceId: workspaceId ?? undefined,
  }));
  return {
    AND: reach(actor, 'decide', 'Approval'),
    OR: [{ [column]: { hasSome: ['anyone', ...entriesFor(actor)] } }, ...byRole],
  };
}

/** Those that the actor may decide while they are open. */
export function assignedTo(actor: Actor): Where {
  return {
    AND: listing(actor, 'assignees'),
    NOT: [
      { excludeStarter: true, run: { OR: [{ startedBy: actor.id }, { formerStarters: { has: actor.id } }] } },
      { handedOverBy: { has: actor.id } },
    ],
  };
}

export async function selectRequests(
  tx: Transaction,
  waits: Pick<Wait, 'runId' | 'stepNumber'>[],
): Promise<ApprovalRequest[]> {
  return (await readWaitRequests(tx, waits)) as ApprovalRequest[];
}
