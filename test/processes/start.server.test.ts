import { expect, onTestFinished, test } from 'vitest';
import { readMigrations } from '../../src/db/migrate.js';
import { createOwnedDatabase } from '../support/database.js';
import { createDeployment } from '../support/deployment.js';
import { approvalFlow } from '../support/flows.js';
import { createTenant } from '../support/tenant.js';

test("processes that start at once on an ordinary owner's empty database migrate once, and share runs", async () => {
  const deployment = await createDeployment(() => createOwnedDatabase('NOCREATEROLE'));
  const commands = [['serve', '--no-worker'], ['serve', '--no-worker'], ['worker']];

  const processes = await Promise.all(commands.map((command) => deployment.start(command)));

  const [first, second] = processes;
  deployment.url = first.url;
  const weft = await createTenant(deployment);
  onTestFinished(weft.close);
  const run = await (await weft.publish(approvalFlow())).start().untilWaiting();
  const subscriber = run.follow();
  const replayed = await subscriber.take(2);
  // The subscriber stays on the first server, while the second takes the decision and the worker acts on it.
  deployment.url = second.url;
  await run.approve();
  expect([...replayed, ...(await subscriber.take())]).toEqual(await run.events());
  expect(await run.output()).toEqual({ answer: 'yes' });

  const exits = await Promise.all(processes.map((each) => each.kill('SIGTERM')));
  expect(exits.map(({ code }) => code)).toEqual([0, 0, 0]);
  const applied = exits.flatMap(({ stderr }) => stderr.match(/applied a migration/g) ?? []);
  expect(applied).toHaveLength((await readMigrations()).length);
});
