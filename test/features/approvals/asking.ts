import { approvalFlow } from '../../support/flows.js';

export const HOUR = 3_600_000;

export const approvers = (weft, count: number) => Promise.all(Array.from({ length: count }, () => weft.as('approver')));

/** Starts a run that waits at a `human` node with these keys, and gives the means to act on its approval. */
export async function ask(weft, review = {}, { input = {}, stateSchema = {}, starter = weft, where = {} } = {}) {
  const workflow = await weft.publish({ ...approvalFlow(review), id: crypto.randomUUID(), stateSchema }, where);
  const run = weft.run(await starter.workflow(workflow).start(input));
  const [{ id }] = await (await run.untilWaiting()).approvals();

  /** Gives the code of the refusal, or else the approval's status. */
  async function act(caller, name: string, rest: object) {
    const { approval, userErrors } = await caller.attempt(name, { approvalId: id, ...rest }, 'approval { status }');
    return userErrors[0]?.code ?? approval.status;
  }

  return {
    id,
    run,
    workflow,
    approve: (caller, rest = {}) => act(caller, 'approvalDecide', { approved: true, ...rest }),
    reject: (caller, rest = {}) => act(caller, 'approvalDecide', { approved: false, ...rest }),
    reassign: (assignees: object) => act(weft, 'approvalReassign', assignees),
    handOver: (caller, user: string) => act(caller, 'approvalHandOver', { user }),
    read: async (selection: string, caller = weft) =>
      (await caller.query(`{ approval(id: "${id}") { ${selection} } }`)).approval,
  };
}

/** The ids that the caller finds with these arguments. */
export async function listed(caller, args = 'view: INBOX') {
  const { approvals } = await caller.query(`{ approvals(${args}) { nodes { id } } }`);
  return approvals.nodes.map(({ id }) => id);
}
