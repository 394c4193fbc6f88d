import { setTimeout as delay } from 'node:timers/promises';
import { holdRuns } from './audience.js';
import { startPostgres } from './deployment.js';
import { type Figure, round } from './figure.js';

/** The same runs go with no subscriber, with one each and with ten each. The first gives what the runs themselves cost. */
export async function* measureSubscribers(scale: number): AsyncGenerator<Figure> {
  const runs = Math.ceil(100 * scale);
  const weft = await (await startPostgres()).deploy('weft');
  const statements = async () => (await weft.totals()).statements;
  const unfinished = async () => (await weft.sql.query('SELECT FROM runs WHERE finished_at IS NULL')).rowCount;

  async function measure(subscribersOfEach: number) {
    const held = await holdRuns(weft, runs, subscribersOfEach);
    const before = await statements();
    await held.subscribe();
    const subscribed = await statements();
    await held.release();
    while ((await unfinished()) > 0) await delay(50);
    return { joining: subscribed - before, live: (await statements()) - subscribed, wrong: await held.check() };
  }

  const [none, one, ten] = [await measure(0), await measure(1), await measure(10)];
  const added = [one, ten].map(({ live }) => (live - none.live) / runs);
  yield { name: `Of ${runs * 10} subscribers, those that missed an event`, value: one.wrong + ten.wrong, atMost: 0 };
  yield { name: 'Statements to open one subscription', value: ten.joining / (runs * 10) };
  yield { name: 'Statements of one run by itself', value: none.live / runs };
  yield {
    name: 'Statements for ten subscribers: times those for one',
    value: added[1] / added[0],
    atMost: 1.25,
    note: `${added.map(round).join(' → ')} for each run`,
  };
}
