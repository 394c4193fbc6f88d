const RESULT = 'name passed reply failures { code message nodeId }';

/** The cases of one workflow, as one client sees them. */
export function casesOf(client, { id: workflowId }) {
  return {
    save: async (definition) => (await client.mutate('caseSave', { workflowId, definition }, 'case { id }')).case.id,
    delete: (name: string) => client.mutate('caseDelete', { workflowId, name }, 'deletedId'),
    require: (required = true) => client.mutate('casesRequire', { workflowId, required }),
    async list() {
      const text = 'query ($id: ID!) { workflow(id: $id) { cases { nodes { id name definition } } } }';
      return (await client.query(text, { id: workflowId })).workflow.cases.nodes;
    },
    /** Options: those of `casesRun`. */
    async run(options = {}, selection = `passed results { ${RESULT} }`) {
      return (await client.mutate('casesRun', { workflowId, ...options }, `report { ${selection} }`)).report;
    },
  };
}

export function caseFromRun(client, { id: runId }, options = {}) {
  const selection = `case { name definition } notes result { ${RESULT} }`;
  return client.mutate('caseCreateFromRun', { runId, ...options }, selection);
}
