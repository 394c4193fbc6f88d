import type { PGlite } from '@electric-sql/pglite';
import type { Logger } from '../../base/log.js';
import { type Backend, CHANNEL, type Inbox } from '../backend.js';
import { createPool } from '../pool.js';
import { filesIn, requireSameMajorVersion } from './data-directory.js';
import { lockDirectory } from './lock-directory.js';
import { maintain } from './maintain.js';
import { PgliteStream, type Session } from './pglite-stream.js';
import { startInMemory, startOnDisk } from './start-pglite.js';

const MAINTENANCE_MS = 60_000;

/** PGlite in this process: in the directory, or without one in memory. */
export async function openEmbedded(directory: string | undefined, inbox: Inbox, log: Logger): Promise<Backend> {
  if (directory === undefined) return serve(await startInMemory(), inbox, log);
  const unlock = await lockDirectory(directory);
  try {
    await requireSameMajorVersion(directory);
    const backend = await serve(await startOnDisk(filesIn(directory)), inbox, log);
    return { ...backend, close: () => backend.close().finally(unlock) };
  } catch (error) {
    await unlock();
    throw error;
  }
}

async function serve(pglite: PGlite, inbox: Inbox, log: Logger): Promise<Backend> {
  await pglite.exec(`LISTEN ${CHANNEL}`);
  const session: Session = { pglite };
  // A pool of one is the queue for the one session. Left unset, `ssl` would come from PGSSLMODE.
  const pool = createPool({ stream: () => new PgliteStream(session), max: 1, idleTimeoutMillis: 0, ssl: false }, log);
  pool.on('connect', (connection) => connection.on('notification', ({ payload = '' }) => inbox.deliver(payload)));

  let maintenance = Promise.resolve();
  const timer = setInterval(() => {
    maintenance = maintain(pool).catch((err: unknown) => log.error({ err }, 'database maintenance failed'));
  }, MAINTENANCE_MS).unref();

  return {
    pool,
    queuePool: pool,
    async close() {
      clearInterval(timer);
      await maintenance;
      await pool.end();
      if (!session.failure) await pglite.close();
    },
  };
}
