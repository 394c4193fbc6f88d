import assert from 'node:assert/strict';
import { Agent, request } from 'undici';
import { mutationText } from '../../test/support/client.js';
import { createTenant } from '../../test/support/tenant.js';
import { timeRuns } from '../peers/drive.mjs';
import { startChild } from './child.js';
import { type Batch, CONNECTIONS, type Contender, type Settings } from './contender.js';
import { incrementTool, workflows } from './workflows.js';

const OPERATOR_KEY = 'the-operator-key-of-the-benchmark';
const WAIT_MS = 280_000;
const START = mutationText('runStart', 'run { id status output error { code message } }');
const STEPS = `query ($id: ID!, $after: String) {
  run(id: $id) { steps(first: 500, after: $after) { nodes { status } pageInfo { hasNextPage endCursor } } }
}`;

/** One `weft serve`, which this process calls through GraphQL with a tenant's key. */
export async function startWeftContender({ databaseUrl, toolUrl }: Settings): Promise<Contender> {
  const server = startChild('dist/cli/main.js', {
    args: ['serve'],
    execArgv: ['--import', new URL('probe.mjs', import.meta.url).href],
    env: {
      DATABASE_URL: databaseUrl,
      WEFT_DATABASE_CONNECTIONS: String(CONNECTIONS),
      WEFT_PORT: '0',
      WEFT_OPERATOR_KEY: OPERATOR_KEY,
      WEFT_SECRET_KEY: 'the secret key of the benchmark, long enough',
      WEFT_LIMIT_REQUESTS_PER_SECOND: '1000000',
      WEFT_EGRESS_ALLOW: '127.0.0.1',
    },
  });
  const [, url] = await server.printed(/^Weft is listening on (\S+)$/m);
  const tenant = await createTenant({ url, operatorKey: OPERATOR_KEY });
  await tenant.registerTool(incrementTool(toolUrl));

  const dispatcher = new Agent();
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${tenant.key}` };
  const published = new Map<string, string>();
  const keyOf = ({ work, size }: Batch) => `${work} ${size}`;
  let lastRunId: string;

  async function runOnce(workflowId: string, input: object) {
    const body = JSON.stringify({ query: START, variables: { input: { workflowId, input, waitMs: WAIT_MS } } });
    const response = await request(`${url}/graphql`, { method: 'POST', headers, body, dispatcher });
    const text = await response.body.text();
    const run = JSON.parse(text).data?.runStart.run;
    if (run?.status !== 'COMPLETED') throw new Error(`A run did not complete: ${text.slice(0, 2000)}`);
    lastRunId = run.id;
    return run.output;
  }

  async function completedSteps(id: string, after?: string): Promise<number> {
    const { nodes, pageInfo } = (await tenant.query(STEPS, { id, after })).run.steps;
    const here = nodes.filter(({ status }) => status === 'COMPLETED').length;
    return pageInfo.hasNextPage ? here + (await completedSteps(id, pageInfo.endCursor)) : here;
  }

  return {
    name: 'weft',
    async prepare(batch) {
      if (published.has(keyOf(batch))) return;
      published.set(keyOf(batch), (await tenant.publish(workflows[batch.work](batch.size))).id);
    },
    async run(batch) {
      const { inputs, atOnce, profile } = batch;
      await server.ask({ at: 'begin', profile });
      const timed = await timeRuns(inputs, atOnce, (input) => runOnce(published.get(keyOf(batch)), input));
      return { ...timed, ...(await server.ask({ at: 'end', profile })) };
    },
    async verify({ work, size }) {
      const { nodes } = workflows[work](size);
      const wanted = nodes.reduce((sum, { body }) => sum + 1 + size * (body?.nodes.length ?? 0), 0);
      assert.equal(await completedSteps(lastRunId), wanted, 'The trace does not have every step.');
    },
  };
}
