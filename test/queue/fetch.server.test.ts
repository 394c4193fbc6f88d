import { expect } from 'vitest';
import { fetchJobs, findWaiting } from '../../src/queue/fetch.js';
import { copyJob } from '../support/backlog.js';
import { withConnection } from '../support/database.js';
import { echoFlow } from '../support/flows.js';
import { test } from '../support/weft.js';

const COPIES = 20_000;
const PAGES_READ = `SELECT pg_stat_get_xact_blocks_fetched('pgboss.job_by_tenant'::regclass)::int AS pages`;

test('a fetch reads neither the backlog nor, where indexes can skip, the alarms that are not due', async ({
  launch,
}) => {
  const { server, weft } = await launch({ worker: false });
  const { tenantId } = weft;
  const workflow = await weft.publish(echoFlow());
  const [sleeper, queued] = [await workflow.start(), await workflow.start()];

  await withConnection(server.location.url, async (connection) => {
    const { rows } = await connection.query('SHOW server_version_num');
    const runs = Number(rows[0].server_version_num) >= 180_000 ? [sleeper, queued] : [queued];
    await connection.query(
      `UPDATE pgboss.job_common SET priority = 1, start_after = now() + interval '1 day' WHERE singleton_key = $1`,
      [sleeper.id],
    );
    for (const { id } of runs) await server.services.db.withTenant(tenantId, (tx) => copyJob(tx, id, COPIES));
    // Real jobs are sent at different times, and equal entries are cheaper to pass over.
    await connection.query(`UPDATE pgboss.job_common SET
      created_on = created_on - random() * interval '1 hour', start_after = start_after - random() * interval '1 hour'`);
    await connection.query('VACUUM pgboss.job_common');
    const db = { queuePool: connection };
    const pagesRead = async () => (await connection.query(PAGES_READ)).rows[0].pages;
    await connection.query('BEGIN');
    const before = await pagesRead();

    expect(await findWaiting(db, 'runs')).toMatchObject([{ tenantId, active: 0 }]);
    expect(await fetchJobs(db, 'runs', { tenantId, most: 3, quota: null })).toHaveLength(3);

    expect((await pagesRead()) - before).toBeLessThan(40);
  });
});
