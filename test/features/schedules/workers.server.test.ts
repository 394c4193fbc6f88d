import { expect, onTestFinished } from 'vitest';
import { createApp } from '../../../src/app.js';
import { createLogger } from '../../../src/base/log.js';
import { echoFlow } from '../../support/flows.js';
import { createSchedule, createStillClock } from '../../support/schedules.js';
import { testWith } from '../../support/weft.js';

const clock = createStillClock();
const test = testWith({ clock, worker: false });

test('three workers start one run a tick, by themselves and when they all try at once', async ({ server, weft }) => {
  const workflow = await weft.publish(echoFlow());
  const schedules = [];
  for (let count = 0; count < 8; count++) schedules.push(await createSchedule(weft, workflow, { overlap: 'ALLOW' }));
  const secretKey = 'a secret key for tests, of enough length';
  const workers = [];
  for (let count = 0; count < 3; count++) {
    const worker = await createApp({ database: server.location, secretKey, clock, log: createLogger('silent') });
    onTestFinished(() => worker.close());
    workers.push(worker);
  }
  const takeTicks = ({ chores }) => chores.find(({ name }) => name === 'schedules').run(new AbortController().signal);

  clock.set('2030-01-01T01:00:00Z');
  await Promise.all(workers.map(takeTicks));
  const changes = weft.subscribe(`subscription { workspaceRuns(workspaceId: "${weft.workspaceId}") { status } }`);
  await server.untilListeners(weft.workspaceId, 1);
  clock.set('2030-01-01T02:00:00Z');
  for (const worker of workers) worker.work();

  let completed = 0;
  for await (const { status } of changes) if (status === 'COMPLETED' && ++completed === 16) break;
  for (const schedule of schedules) expect(await schedule.runs()).toHaveLength(2);
});
