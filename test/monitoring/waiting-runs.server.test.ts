import { expect } from 'vitest';
import { createOwnedDatabase, withConnection } from '../support/database.js';
import { approvalFlow } from '../support/flows.js';
import { startServer } from '../support/server.js';
import { createTenant } from '../support/tenant.js';
import { test } from '../support/weft.js';

const RUNS = 1000;
const CONNECTIONS = 5;

test(
  '1,000 runs wait for approval, and no database connection is held',
  { timeout: 300_000 },
  async ({ onTestFinished }) => {
    // PostgreSQL would refuse one more connection than the setting allows.
    const database = await createOwnedDatabase(`CONNECTION LIMIT ${CONNECTIONS}`);
    onTestFinished(database.drop);
    const server = await startServer({ database: { ...database.location, connections: CONNECTIONS } });
    onTestFinished(() => server.close());
    const weft = await createTenant(server);
    onTestFinished(() => weft.close());
    const workflow = await weft.publish(approvalFlow());

    const runs = [];
    while (runs.length < RUNS) runs.push(...(await Promise.all(Array.from({ length: 20 }, () => workflow.start()))));
    const patiently = { timeout: 200_000, interval: 250 };
    const waiting = () => server.inspect((tx) => tx.run.count({ where: { status: 'WAITING' } }));
    await expect.poll(waiting, patiently).toBe(RUNS);

    await withConnection(process.env.WEFT_TEST_DATABASE_URL, async (admin) => {
      const states = `SELECT DISTINCT state FROM pg_stat_activity WHERE usename = $1`;
      const { username } = new URL(database.location.url);
      await expect
        .poll(async () => (await admin.query(states, [username])).rows, patiently)
        .toEqual([{ state: 'idle' }]);
    });
    await runs[0].approve();
    expect(await runs[0].output()).toEqual({ answer: 'yes' });
    expect(server.logs.join()).not.toContain('too many connections');
  },
);
