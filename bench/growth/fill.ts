import type { Client } from 'pg';
import { approvalFlow, chain, echoFlow } from '../../test/support/flows.js';
import { createTenant } from '../../test/support/tenant.js';
import { times } from '../capacity/deployment.js';
import { workflows } from '../comparison/workflows.js';
import type { Postgres } from './deployment.js';

export const PAGE = 20;
export const STEPS_OF_A_RUN = 20;
export const DAY_MS = 86_400_000;

const failingFlow = chain([{ id: 'done', type: 'end', output: { share: { $expr: '1 / $.by' } } }], {
  stateSchema: { by: { type: 'number', required: true } },
});

export type History = Awaited<ReturnType<typeof storeHistory>>;

/**
 * A Weft with this many steps, from the four days after `since`. A page of each rare kind of run is older than them
 * all, so a list that no index serves has to pass every other run first. A fifth of the steps are another tenant's.
 */
export async function storeHistory(postgres: Postgres, name: string, steps: number, since: number) {
  const weft = await postgres.deploy(name);
  const [tenant, neighbour] = [await createTenant(weft), await createTenant(weft)];
  const [echo, failing, asking] = await Promise.all(
    [echoFlow(), failingFlow, approvalFlow()].map((ir) => tenant.publish(ir)),
  );
  await times(PAGE + 1, async () => {
    await echo.start({}, { waitMs: 60_000 });
    await failing.start({ by: 0 }, { waitMs: 60_000 });
    await asking.start({}, { waitMs: 60_000 });
    await (await asking.start({}, { waitMs: 60_000 })).cancel();
  });
  const backdate = `UPDATE runs SET created_at = $1, trigger = CASE workflow_id WHEN $2 THEN 'HTTP' ELSE trigger END`;
  await weft.sql.query(backdate, [new Date(since - DAY_MS), echo.id]);

  const common = [];
  for (const [owner, share] of [[tenant, 0.8] as const, [neighbour, 0.2] as const]) {
    const workflow = await owner.publish(workflows.pure(STEPS_OF_A_RUN - 2));
    const run = await workflow.start({ count: 0 }).untilFinished();
    const runIds = await copyRun(weft.sql, run.id, Math.ceil((steps * share) / STEPS_OF_A_RUN), since);
    common.push({ workflow, runIds });
  }
  await weft.sql.query('VACUUM ANALYZE');
  await weft.sql.query('CHECKPOINT');
  const { rows } = await weft.sql.query('SELECT count(*)::int FROM steps');
  return { ...weft, tenant, rareWorkflow: echo, common: common[0], steps: rows[0].count };
}

/** Copies a finished run with its steps and events. Gives the ids, which sort by time as real ones do. */
async function copyRun(sql: Client, runId: string, copies: number, since: number): Promise<string[]> {
  // The rows are consistent as they are, so foreign keys need not be checked.
  await sql.query('BEGIN; SET LOCAL session_replication_role = replica');
  await sql.query(
    `CREATE TEMPORARY TABLE copies ON COMMIT DROP AS
    SELECT 'run_' || lpad(to_hex(ms), 12, '0') || left(md5(random()::text), 20) AS id, to_timestamp(ms / 1000.0) AS at
    FROM generate_series(1, ${copies}) n, LATERAL (SELECT ${since} + n * ${4 * DAY_MS}::bigint / ${copies} AS ms) time`,
  );
  const tables = [
    { table: 'runs', key: 'id', own: { created_at: 'copies.at', started_at: 'copies.at', finished_at: 'copies.at' } },
    { table: 'steps', key: 'run_id' },
    { table: 'events', key: 'run_id' },
  ];
  for (const { table, key, own } of tables) {
    const { fields } = await sql.query(`SELECT * FROM ${table} LIMIT 0`);
    const columns = fields.map(({ name }) => ({ ...own, [key]: 'copies.id' })[name] ?? `original."${name}"`);
    // A lateral subquery keeps the rows of one run together, as they are when it is written.
    await sql.query(
      `INSERT INTO ${table} SELECT ${columns.join()}
      FROM copies, LATERAL (SELECT * FROM ${table} WHERE ${key} = $1 AND copies.id <> $1 OFFSET 0) original`,
      [runId],
    );
  }
  const { rows } = await sql.query('SELECT id FROM copies');
  await sql.query('COMMIT');
  return rows.map(({ id }) => id);
}
