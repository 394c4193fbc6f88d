import { setTimeout as delay } from 'node:timers/promises';
import { chain } from '../../test/support/flows.js';
import { createTenant } from '../../test/support/tenant.js';
import { type Deployment, times } from './deployment.js';

/** Longer than a pool keeps a connection that it does not need. */
const REST_MS = 12_000;

const flow = chain(
  [
    { id: 'review', type: 'human', title: 'Refund order {{ order }}?' },
    { id: 'done', type: 'end', output: { order: '$.order' } },
  ],
  { stateSchema: { order: { type: 'number', required: true } } },
);

/** One `weft serve` takes the requests and parks the runs. */
export async function measureWaitingRuns(deployment: Deployment, count: number) {
  const server = await deployment.start('serve');
  const weft = await createTenant(deployment);
  const workflow = await weft.publish(flow);
  const sample = Math.ceil(count / 100);

  async function park(many: number) {
    const runs = await times(many, (order) => workflow.start({ order }));
    await deployment.untilRuns(`status = 'WAITING'`, many);
    return runs;
  }

  /** Gives how many of the runs, taken evenly, end with another order than their own. */
  async function approve(runs, many: number) {
    const finished = await times(many, async (index) => {
      const order = Math.floor((index * runs.length) / many);
      await runs[order].approve();
      return (await runs[order].output()).order === order;
    });
    await weft.close();
    return finished.filter((right) => !right).length;
  }

  async function atRest() {
    await delay(REST_MS);
    // The queue's polling is in and out within milliseconds, while a connection that a run held would stay in use.
    const inUse = await deployment.connections(`state <> 'idle' AND xact_start < now() - interval '1 s'`);
    return { inUse, open: await deployment.connections(), ...(await server.memory()) };
  }

  // Loading and compiling code is not a cost of waiting, so these runs go the whole way before the baseline.
  const wrongInWarmUp = await approve(await park(sample), sample);
  const before = await atRest();
  const began = performance.now();
  const runs = await park(count);
  const seconds = (performance.now() - began) / 1000;
  const after = await atRest();
  const wrong = wrongInWarmUp + (await approve(runs, sample));

  return {
    complaints: server.complaints(),
    figures: [
      { name: 'Seconds to start and park them', value: seconds },
      { name: 'Connections in use for over a second', value: after.inUse, below: 1 },
      { name: 'Connections open, before', value: before.open },
      { name: 'Connections open, after', value: after.open },
      { name: 'Heap after collection, before (MB)', value: before.heap },
      { name: 'Heap after collection, added (MB)', value: after.heap - before.heap, below: 20 },
      { name: 'RSS, before (MB)', value: before.rss },
      { name: 'RSS, added (MB)', value: after.rss - before.rss },
      { name: `Wrong outputs of ${2 * sample} approved`, value: wrong, below: 1 },
    ],
  };
}
