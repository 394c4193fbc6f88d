import { Prisma } from '../../db/database.js';
import { dropDelayedJobs } from '../../queue/jobs.js';
import { type Batch, ROWS_AT_ONCE, deleteRows } from './batches.js';
import { releaseBlobs, releaseFiles } from './collect.js';
import { tablesThatAre } from './tables.js';

/** Leaves only the summaries of these runs. Their blobs go last, so no stored value is ever left with a hole. */
export async function eraseRuns(batch: Batch, runIds: string[]): Promise<void> {
  await eraseSteps(batch, runIds);
  for (const table of tablesThatAre('deleted')) await deleteRows(batch, table, runIds);
  // An approval's row stays, so that a late decision is told that it has closed.
  await deleteRows(batch, 'waits', runIds, Prisma.sql`kind <> 'approval'`);
  await eraseAnswers(batch, runIds);
  await eraseApprovals(batch, runIds);
  await batch((tx) =>
    tx.run.updateMany({ where: { id: { in: runIds } }, data: { input: null, chat: null, mocks: null, outcome: null } }),
  );
  // A run that ended before its deadline leaves an alarm, which may be due in years.
  await batch((tx) => dropDelayedJobs(tx, 'runs', runIds));
  await releaseBlobs(batch, runIds);
  await releaseFiles(batch, runIds);
}

/** By ranges of their numbers, which widen as the shorter runs drop out, so no step is looked at twice. */
async function eraseSteps(batch: Batch, runIds: string[]): Promise<void> {
  for (let [longer, done] = [runIds, 0]; longer.length > 0;) {
    const [ids, from, to] = [longer, done, done + Math.ceil(ROWS_AT_ONCE / longer.length)];
    const left = await batch(
      (tx) => tx.$queryRaw<{ id: string }[]>`
        WITH erased AS (
          UPDATE steps SET input = NULL, outcome = NULL, entry = NULL
          WHERE run_id = ANY(${ids}::text[]) AND number > ${from} AND number <= ${to}
            AND num_nonnulls(input, outcome, entry) > 0
        )
        SELECT id FROM unnest(${ids}::text[]) AS id WHERE (SELECT max(number) FROM steps WHERE run_id = id) > ${to}`,
    );
    longer = left.map(({ id }) => id);
    done = to;
  }
}

async function eraseAnswers(batch: Batch, runIds: string[]): Promise<void> {
  const where = { runId: { in: runIds }, answer: { not: null } };
  for (let count = ROWS_AT_ONCE; count === ROWS_AT_ONCE;) {
    ({ count } = await batch((tx) => tx.wait.updateMany({ where, data: { answer: null }, limit: ROWS_AT_ONCE })));
  }
}

/** Who was asked, and who decided what and when, is part of the summary. A name that was nobody's is the run's data. */
async function eraseApprovals(batch: Batch, runIds: string[]): Promise<void> {
  const where = { runId: { in: runIds }, content: { not: null } };
  for (let count = ROWS_AT_ONCE; count === ROWS_AT_ONCE;) {
    ({ count } = await batch((tx) => tx.decision.updateMany({ where, data: { content: null }, limit: ROWS_AT_ONCE })));
  }
  for (let count = ROWS_AT_ONCE; count === ROWS_AT_ONCE;) {
    count = await batch(
      (tx) => tx.$executeRaw`
        UPDATE approvals SET
          assignees = ARRAY(SELECT entry FROM unnest(assignees) entry WHERE entry NOT LIKE 'unknown:%'),
          former_assignees = '{}'
        WHERE id = ANY(ARRAY(
          SELECT id FROM approvals WHERE run_id = ANY(${runIds}::text[])
            AND EXISTS (SELECT FROM unnest(assignees || former_assignees) entry WHERE entry LIKE 'unknown:%')
          LIMIT ${ROWS_AT_ONCE}))`,
    );
  }
}
