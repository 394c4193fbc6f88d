const ERROR = 'error { code message hint nodeId }';
const USAGE = 'usage { inputTokens outputTokens costUsd }';
const APPROVALS = 'pendingApprovals { id nodeId title instructions context form dueAt }';
const RUN = `id status input output version { version } ${ERROR} ${USAGE} ${APPROVALS}`;
const EVENT = 'sequence type nodeId attempt text';

export const STEP = `id nodeId status attempts visit iteration mocked startedAt finishedAt durationMs input output
  stateBefore stateChanges { field before after } branches { when values taken next } ${ERROR} ${USAGE}`;

const isFinal = ({ status }) => ['COMPLETED', 'FAILED', 'CANCELLED'].includes(status);

/** One run, as one client sees it. Whatever waits does so on the run's events. */
export function runHandle(client, id: string) {
  async function read(selection = RUN) {
    const data = await client.query(`query ($id: ID!) { run(id: $id) { ${selection} } }`, { id });
    return data.run;
  }

  function follow({ after = 0, selection = EVENT } = {}) {
    const text = `subscription ($id: ID!, $after: Int) { runEvents(runId: $id, after: $after) { ${selection} } }`;
    return client.subscribe(text, { id, after });
  }

  async function until(reached) {
    for await (const { type } of follow({ selection: 'type' })) {
      if (type !== 'RUN_WAITING' && type !== 'RUN_FINISHED') continue;
      const state = await read(`status ${ERROR} pendingApprovals { id }`);
      if (reached(state)) return run;
      if (isFinal(state)) throw new Error(`The run is already ${state.status}: ${JSON.stringify(state.error)}`);
    }
    throw new Error('The events ended before the run did');
  }

  async function decide(approved: boolean, { nodeId = null, ...decision } = {}) {
    const open = (await run.approvals()).filter((approval) => nodeId === null || approval.nodeId === nodeId);
    if (open.length !== 1) throw new Error(`Expected one open approval, and found ${open.length}`);
    await client.mutate('approvalDecide', { approvalId: open[0].id, approved, ...decision });
  }

  const run = {
    id,
    /** The run as it is now: its usual fields, or a selection. */
    read,
    status: async () => (await read('status')).status,
    approvals: async () => (await read(APPROVALS)).pendingApprovals,

    /** Until it is parked with an open approval. Throws if it finishes instead. */
    untilWaiting: () => until((state) => state.status === 'WAITING' && state.pendingApprovals.length > 0),
    untilFinished: () => until(isFinal),
    /** The first event of this type, and of this node if one is named. */
    async untilEvent(type: string, nodeId?: string) {
      for await (const event of follow()) {
        if (event.type === type && (nodeId === undefined || event.nodeId === nodeId)) return event;
      }
      throw new Error(`The run finished with no ${type} event`);
    },

    /** Waits for the end. Throws unless it completed. */
    async output() {
      await run.untilFinished();
      const { status, output, error } = await read(`status output ${ERROR}`);
      if (status !== 'COMPLETED') throw new Error(`The run is ${status}: ${JSON.stringify(error)}`);
      return output;
    },
    /** Waits for the end. Null unless it failed. */
    async error() {
      await run.untilFinished();
      return (await read(ERROR)).error;
    },
    /** Waits for the end, and gives every event after `after`. */
    events: (options = {}) => follow(options).take(),
    follow,

    /** Every step so far, from all pages. */
    async steps(selection = STEP) {
      const steps = [];
      for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage;) {
        const after = JSON.stringify(pageInfo.endCursor);
        const page = await read(`steps(after: ${after}) { nodes { ${selection} } pageInfo { hasNextPage endCursor } }`);
        steps.push(...page.steps.nodes);
        pageInfo = page.steps.pageInfo;
      }
      return steps;
    },
    /** The latest step of a node. */
    step: async (nodeId: string) => (await run.steps()).findLast((step) => step.nodeId === nodeId),

    /** Each takes `{ comment, data }`, and `nodeId` where several approvals are open. */
    approve: (decision = {}) => decide(true, decision),
    reject: (decision = {}) => decide(false, decision),
    cancel: async () => (await client.mutate('runCancel', { runId: id }, 'run { status }')).run,
  };
  return run;
}
