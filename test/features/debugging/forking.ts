import { expect } from 'vitest';

export const DAY = 24 * 60 * 60_000;

/** The nodes that call the stand-in at `/ID`, which answers with what it was sent and how often it has been called. */
export function callsOf(tools) {
  const node =
    (method: string) =>
    (id: string, sent?, rest = {}) => {
      tools.route(`/${id}`, (call) => ({ ...call.body, nth: tools.callsTo(`/${id}`).length }));
      const values = method === 'GET' ? { query: sent } : { body: sent ?? {} };
      const outputMapping = { [id]: '$.body.nth' };
      return { id, type: 'http', method, url: `${tools.url}/${id}`, ...values, outputMapping, retry: once, ...rest };
    };
  return {
    get: node('GET'),
    /** Not safe to repeat. */
    post: node('POST'),
    counts: (...ids: string[]) => ids.map((id) => tools.callsTo(`/${id}`).length),
  };
}

const once = { maxAttempts: 1 };

export const flow = (nodes, rest = {}) => ({ id: 'flow', name: 'Flow', nodes, ...rest });
export const start = (next) => ({ id: 'start', type: 'start', next });
export const end = (...fields: string[]) => ({
  id: 'done',
  type: 'end',
  output: Object.fromEntries(fields.map((name) => [name, `$.${name}`])),
});
export const child = (workflow: string, rest = {}) => ({ id: 'child', type: 'subgraph', workflow, ...rest });
export const loop = (nodes, rest = {}) => ({
  id: 'each',
  type: 'loop',
  outputMapping: { all: '$.results' },
  body: { nodes: [{ id: 'pass', type: 'start', next: nodes[0].id }, ...nodes] },
  ...rest,
});

/** Forks a run from a node's step. Options: those of `runFork`, and `nth` for a node with several steps. */
export async function fork(client, run, nodeId: string, { nth = 1, ...options } = {}) {
  const steps = (await run.steps('id nodeId iteration')).filter((step) => step.nodeId === nodeId);
  const { id: stepId } = steps.toSorted((a, b) => (a.iteration[0] ?? 0) - (b.iteration[0] ?? 0))[nth - 1];
  return client.run((await client.mutate('runFork', { stepId, ...options }, 'run { id }')).run);
}

export const reusedIn = async (run) =>
  (await run.steps('nodeId reused')).filter(({ reused }) => reused).map(({ nodeId }) => nodeId);

export const childOf = async (client, run) =>
  client.run((await run.steps('childRun { id }')).findLast((step) => step.childRun).childRun);

export const refusal = (work, code: string) => expect(work).rejects.toMatchObject({ code });

const REPLAYED = 'run { id } verdict step { nodeId iteration visit within } reason liveCalls output error { code }';

export async function replay(client, workflow, options = {}) {
  const input = { workflowId: workflow.id, ...options };
  return (await client.mutate('workflowReplay', input, `replay { leftOut runs { ${REPLAYED} } }`)).replay.runs;
}
