/** Queues this many copies of a queued run, with their jobs, in two statements. */
export function copyQueuedRun(db, tenantId: string, runId: string, copies: number): Promise<void> {
  return db.withTenant(tenantId, async (tx) => {
    await tx.$executeRaw`
      INSERT INTO runs SELECT copy.* FROM runs, generate_series(1, ${copies}::int) n,
        jsonb_populate_record(runs, jsonb_build_object('id', id || n)) copy
      WHERE runs.id = ${runId}`;
    await copyJob(tx, runId, copies);
  });
}

/** The key of each copy is the run's id followed by a number. */
export async function copyJob(tx, runId: string, copies: number): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO pgboss.job_common SELECT copy.* FROM pgboss.job_common job, generate_series(1, ${copies}::int) n,
      jsonb_populate_record(job, jsonb_build_object(
        'id', gen_random_uuid(),
        'singleton_key', singleton_key || n,
        'data', data || jsonb_build_object('key', singleton_key || n))) copy
    WHERE job.singleton_key = ${runId}`;
}
