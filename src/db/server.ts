import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientConfig } from 'pg';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import { type Backend, CHANNEL, type Inbox } from './backend.js';
import { Connection, createPool } from './pool.js';

const RECONNECT_MS = 500;
const PROBE_MS = 15_000;

/** `connections` is the most that are ever open: one listens, up to four are the queue's, and transactions get the rest. */
export async function connectToServer(
  { url, connections = 15 }: { url: string; connections?: number },
  inbox: Inbox,
  log: Logger,
): Promise<Backend> {
  const config: ClientConfig = {
    connectionString: url,
    fallback_application_name: 'weft',
    keepAlive: true,
    // A frozen process must lose its locks before its runs are due for takeover, and before those who wait give up.
    idle_in_transaction_session_timeout: 8000,
    lock_timeout: 15_000,
  };
  const stopListening = await keepListening(config, inbox, log).catch((error: unknown) => {
    // A name with several addresses fails with an error for each, and no message of its own.
    const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    throw new Error(`Could not connect to the database server: ${reason}`, { cause: error });
  });
  const forQueue = Math.min(4, Math.ceil((connections - 1) / 3));
  const pool = createPool({ ...config, max: connections - 1 - forQueue }, log);
  const queuePool = createPool({ ...config, max: forQueue }, log);
  return {
    pool,
    queuePool,
    async close() {
      await Promise.all([stopListening(), pool.end(), queuePool.end()]);
    },
  };
}

/** Fails if the first connection does. After that it reconnects until it is stopped. */
async function keepListening(config: ClientConfig, inbox: Inbox, log: Logger): Promise<() => Promise<void>> {
  let stopped = false;
  let current: Connection;

  async function connect(): Promise<void> {
    const connection = new Connection({ ...config, query_timeout: PROBE_MS });
    connection.on('notification', ({ payload = '' }) => inbox.deliver(payload));
    try {
      await connection.connect();
      await connection.query(`LISTEN ${CHANNEL}`);
    } catch (error) {
      await connection.end();
      throw error;
    }
    if (stopped) return connection.end();
    // A connection that only listens would never notice that the network has dropped it.
    const probe = setInterval(() => void connection.query('SELECT 1').catch(() => connection.end()), PROBE_MS);
    current = connection.once('end', () => {
      clearInterval(probe);
      if (stopped) return;
      log.warn('the connection for notifications was lost');
      void reconnect();
    });
  }

  async function reconnect(): Promise<void> {
    await sleep(RECONNECT_MS);
    if (stopped) return;
    connect().then(() => inbox.resume(), reconnect);
  }

  await connect();
  return () => {
    stopped = true;
    return current.end();
  };
}
