/** How many rows of each table mention any of these, as text or as bytes. The tables come from the catalogue. */
export function rowsMentioning(server, ...markers: string[]) {
  const pattern = markers.flatMap((marker) => [marker, Buffer.from(marker).toString('hex')]).join('|');
  return server.inspect(async (tx) => {
    const tables = await tx.$queryRaw`SELECT tablename::text AS name FROM pg_tables WHERE schemaname = 'public'
      AND tablename <> '_prisma_migrations' UNION SELECT 'pgboss.job_common' ORDER BY 1`;
    const counts = {};
    for (const { name } of tables) {
      const sql = `SELECT count(*)::int AS rows FROM ${name} t WHERE t::text ~ $1`;
      const [{ rows }] = await tx.$queryRawUnsafe(sql, pattern);
      if (rows > 0) counts[name] = rows;
    }
    return counts;
  });
}

/** A signal that aborts as the nth transaction of a chore begins, which leaves what a crash there would. */
export function abortingAt(nth: number) {
  const controller = new AbortController();
  const { signal } = controller;
  signal.throwIfAborted = () => {
    if (--nth === 0) controller.abort();
    AbortSignal.prototype.throwIfAborted.call(signal);
  };
  return signal;
}
