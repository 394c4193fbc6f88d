import { chain } from './flows.js';

const QUOTAS = `concurrentRuns modelCallsPerMinute monthlyTokens monthlyCostUsd
  workspaceBudgets { workspaceId monthlyTokens monthlyCostUsd }`;

/** Sets quotas of this tenant as the operator, and gives all that it then has. */
export async function setQuotas(weft, quotas) {
  const input = { tenantId: weft.tenantId, ...quotas };
  return (await weft.operator.mutate('tenantQuotaSet', input, `tenant { ${QUOTAS} }`)).tenant;
}

/** Asks the model `default` once. */
export function askFlow(id = 'ask', node = {}) {
  const ask = { id: 'ask', type: 'llm', model: 'default', promptTemplate: 'Hello', retry: { maxAttempts: 1 }, ...node };
  return chain([ask, { id: 'done', type: 'end', output: { asked: true } }], { id });
}

/** Runs the workflow `ask` as its child. */
export function parentFlow() {
  const child = { id: 'child', type: 'subgraph', workflow: 'ask' };
  return chain([child, { id: 'done', type: 'end', output: { asked: true } }], { id: 'parent' });
}

/** Makes the model answer only when told to. */
export function holdReplies(model) {
  const held = [];
  let open = false;
  model.script(() => (open ? 'ok' : new Promise((resolve) => held.push(() => resolve('ok')))));
  return {
    answerOne: () => held.shift()(),
    answerAll() {
      open = true;
      for (const answer of held.splice(0)) answer();
    },
  };
}
