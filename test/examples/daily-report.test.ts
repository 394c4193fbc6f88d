import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { registerConnection, startMailServer } from '../support/connections.js';
import { blocksOf } from '../support/manual.js';
import { createStillClock } from '../support/schedules.js';
import { testWith } from '../support/weft.js';

const clock = createStillClock('2027-03-26T12:00:00Z');
const test = testWith({ clock });

const [create, inspect, ...untested] = blocksOf('docs/triggers.md', 'graphql');

test("the manual's schedule mails a report at seven in Paris, also once the clocks have changed", async ({
  server,
  weft,
  model,
  tools,
}) => {
  const { mails, smtp } = await startMailServer();
  await registerConnection(weft, 'mail', { smtp });
  await registerConnection(weft, 'shopApi', { http: { baseUrl: tools.url } });
  const days = [[{ total: 45 }, { total: 0.1 }], []];
  tools.route('GET /orders', () => days.shift());
  model.script('One order was tiny.');
  const workflow = await weft.publish(JSON.parse(readFileSync('examples/daily-report.json', 'utf8')));
  expect((await workflow.read()).draft.diagnostics).toEqual([]);

  const { id, nextTicks } = (await weft.query(create, { workflowId: workflow.id })).scheduleCreate.schedule;
  expect(nextTicks).toEqual(['2027-03-27T06:00:00.000Z', '2027-03-28T05:00:00.000Z']);
  const outputs = [];
  for (const tick of nextTicks) {
    clock.set(tick);
    await server.runChore('schedules');
    outputs.push(await weft.run((await weft.query(inspect, { id })).schedule.lastRun).output());
  }

  expect(outputs).toEqual([{ sent: true }, { sent: false }]);
  expect(mails).toMatchObject([
    {
      recipients: ['sales@example.com'],
      subject: 'Yesterday: 2 orders, 45.1 in all',
      text: expect.stringContaining('One order was tiny.'),
    },
  ]);
  expect(untested).toEqual([]);
});
