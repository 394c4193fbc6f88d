/** A workflow that goes from a `start` through these nodes in order. A node's own `next` wins. */
export function chain(nodes, rest = {}) {
  const all = [{ id: 'start', type: 'start' }, ...nodes];
  const linked = all.map((node, index) =>
    ['end', 'condition'].includes(node.type) ? node : { next: all[index + 1]?.id ?? [], ...node },
  );
  return { id: 'flow', name: 'Flow', nodes: linked, ...rest };
}

/** Gives back its input `value`. */
export function echoFlow(rest = {}) {
  const stateSchema = { value: { type: 'any' } };
  return chain([{ id: 'done', type: 'end', output: { value: '$.value' } }], { id: 'echo', stateSchema, ...rest });
}

/** Waits at `review`, which takes the given keys, and then gives `answer` or the reviewer's comment. */
export function approvalFlow({ answer = 'yes', ...review } = {}) {
  const outputMapping = { comment: '$.comment', data: '$.data' };
  return chain(
    [
      { id: 'review', type: 'human', title: 'Go ahead?', outputMapping, rejectNext: 'declined', ...review },
      { id: 'approved', type: 'end', output: { answer } },
      { id: 'declined', type: 'end', output: { declined: '$.comment' } },
    ],
    { id: 'approval' },
  );
}
