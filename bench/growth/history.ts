import assert from 'node:assert/strict';
import { STEP } from '../../test/support/run-handle.js';
import { median } from '../comparison/spread.js';
import { startPostgres } from './deployment.js';
import { type Figure, round } from './figure.js';
import { DAY_MS, type History, PAGE, STEPS_OF_A_RUN, storeHistory } from './fill.js';

const WARM_UP = 20;
const REPEATS = 60;
const since = Date.now() - 5 * DAY_MS;
const onDay = (day: number) => new Date(since + day * DAY_MS).toISOString();

/** It checks its answer. What it returns is waited for after the clock has stopped. */
type Request = (history: History, repeat: number) => Promise<void | (() => Promise<void>)>;

function listing(filter: object, fits: (run) => boolean, workflowOf?: (history: History) => { id: string }): Request {
  const text = `query ($id: ID!, $filter: RunFilter) { of: ${workflowOf ? 'workflow' : 'workspace'}(id: $id) {
    runs(first: ${PAGE}, filter: $filter) { nodes { id status trigger createdAt workflow { key } } } } }`;
  return async (history) => {
    const id = workflowOf?.(history).id ?? history.tenant.workspaceId;
    const { nodes } = (await history.tenant.query(text, { id, filter })).of.runs;
    assert.equal(nodes.filter(fits).length, PAGE, `Wrong runs for ${JSON.stringify(filter)}`);
  };
}

const withStatus = (...status: string[]) => listing({ status }, (run) => status.includes(run.status));
const withTrigger = (trigger: string) => listing({ trigger: [trigger] }, (run) => run.trigger === trigger);

const requests: Record<string, Request> = {
  'List runs': listing({}, () => true),
  'List by status, common': withStatus('COMPLETED'),
  'List by status, failed': withStatus('FAILED'),
  'List by status, cancelled': withStatus('CANCELLED'),
  'List by status, unfinished': withStatus('QUEUED', 'RUNNING', 'WAITING'),
  'List by trigger, common': withTrigger('API'),
  'List by trigger, rare': withTrigger('HTTP'),
  'List by time, before': listing({ createdBefore: onDay(2) }, (run) => run.createdAt < onDay(2)),
  'List by time, between': listing(
    { createdFrom: onDay(1), createdBefore: onDay(2) },
    ({ createdAt }) => createdAt >= onDay(1) && createdAt < onDay(2),
  ),
  'List by workflow, common': listing(
    {},
    (run) => run.workflow.key.startsWith('pure'),
    (history) => history.common.workflow,
  ),
  'List by workflow, rare': listing(
    {},
    (run) => run.workflow.key === 'echo',
    (history) => history.rareWorkflow,
  ),
  async 'Read a trace'({ tenant, common: { runIds } }, repeat) {
    const id = runIds[Math.floor((repeat * runIds.length) / (WARM_UP + REPEATS))];
    const { output, steps } = await tenant.run({ id }).read(`output steps { nodes { ${STEP} } }`);
    const wanted = { count: STEPS_OF_A_RUN - 2 };
    assert.deepEqual([output, steps.nodes.length, steps.nodes.at(-1).stateBefore], [wanted, STEPS_OF_A_RUN, wanted]);
  },
  async 'Start a run'({ rareWorkflow }, value) {
    const run = await rareWorkflow.start({ value });
    return async () => assert.deepEqual(await run.output(), { value });
  },
};

/** The two databases take turns request by request, so whatever else the machine does falls on both. */
export async function* measureHistory(scale: number): AsyncGenerator<Figure> {
  const postgres = await startPostgres();
  const histories = await Promise.all([
    storeHistory(postgres, 'small', 10_000, since),
    storeHistory(postgres, 'large', Math.max(10_000, 1_000_000 * scale), since),
  ]);
  yield { name: 'Stored steps, small', value: histories[0].steps };
  yield { name: 'Stored steps, large', value: histories[1].steps };

  for (const [name, request] of Object.entries(requests)) {
    const times = histories.map((): number[] => []);
    const before = await Promise.all(histories.map((history) => history.totals()));
    for (let repeat = 0; repeat < WARM_UP + REPEATS; repeat++) {
      for (const side of repeat % 2 === 0 ? [0, 1] : [1, 0]) {
        const began = performance.now();
        const finish = await request(histories[side], repeat);
        times[side].push(performance.now() - began);
        if (finish) await finish();
      }
    }
    const after = await Promise.all(histories.map((history) => history.totals()));
    const ms = times.map((all) => median(all.slice(WARM_UP)));
    const pages = after.map((total, side) => (total.pages - before[side].pages) / (WARM_UP + REPEATS));
    const note = `${ms.map(round).join(' → ')} ms, ${pages.map(round).join(' → ')} pages`;
    yield { name: `${name}: times slower`, value: ms[1] / ms[0], atMost: 1.5, note };
  }
}
