import { setTimeout as delay } from 'node:timers/promises';
import { chain } from '../../test/support/flows.js';
import { createGate } from '../../test/support/loopback.js';
import { startModelServer } from '../../test/support/model-server.js';
import { createTenant } from '../../test/support/tenant.js';
import { CONNECTIONS, type Deployment, times } from './deployment.js';

const MODEL_MS = 5000;

const flow = chain(
  [
    {
      id: 'ask',
      type: 'llm',
      model: 'default',
      promptTemplate: '{{ question }}',
      outputMapping: { answer: '$.text' },
      // The first call is kept waiting until the last has come, which on a busy machine is longer than the default.
      timeoutMs: 600_000,
    },
    { id: 'done', type: 'end', output: { answer: '$.answer' } },
  ],
  { stateSchema: { question: { type: 'string', required: true } } },
);

/** The runs are queued first, so that one `weft worker` has the database to itself. */
export async function measureBusyWorker(deployment: Deployment, count: number) {
  // The 5 seconds begin when the last call has come, so nothing finishes unless all the runs are carried at once.
  const allCalling = createGate();
  const arrivals: number[] = [];
  const model = await startModelServer(async ({ body }) => {
    if (arrivals.push(performance.now()) === count) allCalling.open();
    await allCalling.opened;
    await delay(MODEL_MS);
    return { text: ['About ', body.messages.at(-1).content] };
  });
  try {
    const server = await deployment.start('serve', '--no-worker');
    const weft = await createTenant(deployment);
    await weft.registerModel(model.model());
    const workflow = await weft.publish(flow);
    const runs = await times(count, (index) => workflow.start({ question: `question ${index}` }));
    await server.stop();

    const worker = await deployment.start('worker');
    const began = performance.now();
    let connections = 0;
    await deployment.untilRuns(`status = 'COMPLETED'`, count, async () => {
      connections = Math.max(connections, await deployment.connections());
    });
    const seconds = (performance.now() - began) / 1000;
    const { peakRss } = await worker.memory();
    await worker.stop();

    await deployment.start('serve', '--no-worker');
    const outputs = await times(count, async (index) => (await runs[index].read('output')).output);
    const wrong = outputs.filter(({ answer }, index) => answer !== `About question ${index}`).length;
    return {
      complaints: worker.complaints(),
      figures: [
        { name: 'Seconds until all were calling the model', value: (arrivals[count - 1] - began) / 1000 },
        { name: 'Seconds until all had completed', value: seconds },
        { name: 'Most connections open', value: connections, below: CONNECTIONS + 1 },
        { name: 'Peak RSS (MB)', value: peakRss, below: 600 },
        { name: 'Repeated model calls', value: arrivals.length - count, below: 1 },
        { name: 'Wrong outputs', value: wrong, below: 1 },
      ],
    };
  } finally {
    await model.close();
  }
}
