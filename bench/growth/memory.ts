import assert from 'node:assert/strict';
import { holdRuns } from './audience.js';
import { cleanUp, deployEmbedded, startPostgres } from './deployment.js';
import { type Figure, round } from './figure.js';

const databases = {
  PostgreSQL: async () => (await startPostgres()).deploy('weft'),
  Embedded: deployEmbedded,
};

/** Of Weft's process, which holds the embedded database and does not hold a PostgreSQL server. */
export async function* measureMemory(scale: number): AsyncGenerator<Figure> {
  const runs = Math.ceil(100 * scale);
  for (const [database, deploy] of Object.entries(databases)) {
    const weft = await deploy();
    const idle = await weft.memory();
    const held = await holdRuns(weft, runs, 10);
    await held.subscribe();
    const loaded = await weft.memory();
    await held.release();
    assert.equal(await held.check(), 0, 'Some subscribers missed an event.');
    await cleanUp();

    for (const [state, { rss, heap }] of Object.entries({ idle, [`${runs * 10} subscribers`]: loaded })) {
      yield { name: `${database}, ${state}: RSS (MB)`, value: rss, note: `heap and buffers ${round(heap)} MB` };
    }
  }
}
