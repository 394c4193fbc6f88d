export const start = (next, id = 'start') => ({ id, type: 'start', next });
export const end = (id = 'done', output?, keys = {}) => ({ id, type: 'end', output, ...keys });
export const set = (id, values, next, keys = {}) => ({ id, type: 'assign', set: values, next, ...keys });
export const human = (id, next, keys = {}) => ({ id, type: 'human', next, ...keys });
export const when = (id, test, next, defaultNext, keys = {}) => ({
  id,
  type: 'condition',
  branches: [{ when: test, next }],
  defaultNext,
  ...keys,
});

/** Calls the tool of its own name, which may be held for as long as a test likes. */
export const call = (id, next, keys = {}) => ({ id, type: 'tool', toolName: id, timeoutMs: 600_000, next, ...keys });

/** Its body begins at the first of `nodes`, and its results go to the field `results`. */
export const loop = (id, keys, nodes, next = 'done') => ({
  id,
  type: 'loop',
  body: { nodes: [start(nodes[0].id, `${id}_pass`), ...nodes] },
  outputMapping: { results: '$.results' },
  next,
  ...keys,
});

export const flow = (nodes, stateSchema = {}, keys = {}) => ({ id: 'flow', name: 'Flow', stateSchema, nodes, ...keys });

export const list = { type: 'array', reducer: 'append', default: [] };

/** Registers a tool for each route, at the path of its name. */
export async function serve(weft, tools, routes, method = 'POST') {
  for (const [name, route] of Object.entries(routes)) {
    tools.route(`/${name}`, route);
    await weft.registerTool(tools.tool(name, `${method} /${name}`));
  }
}

/** The statuses of each node's steps, in order. */
export async function statusesOf(run) {
  const statuses = {};
  for (const { nodeId, status } of await run.steps('nodeId status')) (statuses[nodeId] ??= []).push(status);
  return statuses;
}
