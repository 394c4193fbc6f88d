/**
 * Which worker looks at which run, knowledge base or other thing, on pg-boss.
 *
 * - A job only means "look at what this key names again". It commits with the fact that caused it, and is never merged,
 *   nor dropped while anything can still happen to its key.
 * - A key has at most one active job. Its others wait, and hold up no other key.
 * - A tenant's quota counts its active jobs, and its backlog holds up no other tenant.
 * - A worker keeps its lease on a job by touching it. On a server, one that cannot lets go after 8 seconds, and the
 *   job is free after 10.
 */
import type { Logger } from '../base/log.js';
import type { Database, Transaction } from '../db/database.js';
import { type QueueName, startBoss } from './boss.js';
import { Consumer, type JobQuotas } from './consumer.js';
import type { Handler, LeasedJob } from './job-runner.js';
import { type JobRequest, sendJob } from './jobs.js';

export type RunJob = Omit<LeasedJob, 'key'> & { runId: string };

type RunHandler = (job: RunJob) => Promise<void>;

interface RunConsumer {
  /** As `Consumer.sendToSelf`. */
  sendToSelf(tx: Transaction, run: Pick<RunJob, 'tenantId' | 'runId'>, handle: RunHandler): Promise<boolean>;
  stop(): Promise<void>;
}

/** Nothing announces a dead worker's jobs, so this counts towards the time that a takeover takes. */
const SERVER_POLL_MS = 1_000;
const EMBEDDED_POLL_MS = 30_000;

export interface Queue {
  send(tx: Transaction, queue: QueueName, request: JobRequest): Promise<void>;
  /**
   * Handles up to `capacity` jobs of one tenant at once, and up to twice as many in all.
   * `stop` fetches no more, and waits for the handlers.
   */
  consume(queue: QueueName, handle: Handler, options: { capacity: number }): { stop(): Promise<void> };
  sendRunJob(tx: Transaction, request: Omit<JobRequest, 'key'> & { runId: string }): Promise<void>;
  consumeRuns(handle: RunHandler, options: { capacity: number }): RunConsumer;
  /** Stops the consumers too. Call it before closing the database. */
  close(): Promise<void>;
}

export async function openQueue(
  db: Database,
  { log, runQuotas }: { log: Logger; runQuotas?: JobQuotas },
): Promise<Queue> {
  const boss = await startBoss(db, log);
  const pollMs = db.embedded ? EMBEDDED_POLL_MS : SERVER_POLL_MS;
  const consumers: Consumer[] = [];

  const consume = (queue: QueueName, handle: Handler, { capacity }: { capacity: number }) => {
    const quotas = queue === 'runs' ? runQuotas : undefined;
    const consumer = new Consumer({ boss, db, log, queue, handle, capacity, quotas, pollMs });
    consumers.push(consumer);
    return consumer;
  };

  return {
    send: (tx, queue, request) => sendJob(boss, tx, queue, request),
    consume,
    sendRunJob: (tx, { runId, ...request }) => sendJob(boss, tx, 'runs', { ...request, key: runId }),
    consumeRuns(handle, options) {
      const consumer = consume('runs', byRunId(handle), options);
      return {
        sendToSelf: (tx, { tenantId, runId }, handleOwn) =>
          consumer.sendToSelf(tx, { tenantId, key: runId }, byRunId(handleOwn)),
        stop: () => consumer.stop(),
      };
    },
    async close() {
      await Promise.all(consumers.map((consumer) => consumer.stop()));
      await boss.stop();
    },
  };
}

function byRunId(handle: RunHandler): Handler {
  return ({ key, ...job }) => handle({ ...job, runId: key });
}
