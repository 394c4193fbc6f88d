import type { FastifyInstance } from 'fastify';
import { messageOf } from '../base/errors.js';
import type { Logger } from '../base/log.js';
import type { Database } from '../db/database.js';
import { readBacklogs } from '../queue/backlog.js';
import type { Metrics } from './metrics.js';

const ANSWER_WITHIN_MS = 2000;
const BACKLOG_FRESH_MS = 1000;

interface Subject {
  db: Database;
  log: Logger;
  metrics: Metrics;
  isStopping(): boolean;
}

/** Gives the function that adds `/healthz`, `/readyz` and `/metrics` to a server. */
export function createProbes(subject: Subject): (server: FastifyInstance) => void {
  const { db, log, metrics } = subject;
  const ping = sparingly(log, 0, () => db.queuePool.query('SELECT 1'));
  const backlogs = sparingly(log, BACKLOG_FRESH_MS, () => readBacklogs(db));

  return (server) =>
    void server
      .get('/healthz', () => ({ status: 'ok' }))
      .get('/readyz', async (_request, reply) => {
        const status = subject.isStopping() ? 'stopping' : (await ping()) ? 'ok' : 'unavailable';
        return reply.code(status === 'ok' ? 200 : 503).send({ status });
      })
      .get('/metrics', async (_request, reply) => {
        const text = await metrics.scrape(await backlogs());
        return reply.type(metrics.contentType).send(text);
      });
}

/**
 * Probes need no key, so callers share a statement that is under way or fresh, however many come. They get undefined
 * if it fails or is late.
 */
function sparingly<T>(log: Logger, freshMs: number, read: () => Promise<T>): () => Promise<T | undefined> {
  let answer: Promise<T | undefined> | undefined;
  let staleAt = 0;

  function ask(): Promise<T | undefined> {
    staleAt = Infinity;
    return new Promise((resolve) => {
      const giveUp = (reason: string) => {
        log.warn({ reason }, 'The database does not answer');
        resolve(undefined);
      };
      const timer = setTimeout(() => {
        // A connection that the network has dropped may hang for minutes, so the next caller tries another.
        staleAt = 0;
        giveUp(`No answer within ${ANSWER_WITHIN_MS} ms`);
      }, ANSWER_WITHIN_MS);
      void read()
        .then(resolve, (error: unknown) => giveUp(messageOf(error)))
        .finally(() => {
          clearTimeout(timer);
          staleAt = performance.now() + freshMs;
        });
    });
  }

  return () => (answer = answer && performance.now() < staleAt ? answer : ask());
}
