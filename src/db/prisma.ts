/**
 * Prisma, within our transactions. One of its own costs as much as five prepared statements, so it is opened
 * only at the first use, and then has no connection: its statements go through our pipeline.
 */
import { createRequire } from 'node:module';
import { PrismaPg } from '@prisma/adapter-pg';
import type * as pg from 'pg';
import { required } from '../base/required.js';
import type { Transaction } from './database.js';
import { type Prisma, PrismaClient } from './generated/client.js';
import type { Pipeline } from './pipeline.js';
import type { Statement } from './trip.js';

// The adapter knows a pool by `instanceof`, and in an application with an older `pg` it has another copy than ours.
const { Pool } = createRequire(createRequire(import.meta.url).resolve('@prisma/adapter-pg'))('pg') as typeof pg;

/** Ours has the time limit. */
const NO_LIMITS = { maxWait: 2 ** 31 - 1, timeout: 2 ** 31 - 1 };

type Methods = Record<string, (...given: unknown[]) => Promise<unknown>>;

export function createPrisma() {
  /** By the number that Prisma's transaction sends first, since nothing else tells its adapter which of ours it is in. */
  const pipelines = new Map<unknown, Pipeline>();
  let lastNumber = 0;

  function pretendConnection() {
    let pipeline: Pipeline | undefined;
    async function query(statement: Statement) {
      if (['BEGIN', 'COMMIT', 'ROLLBACK'].includes(statement.text)) return {};
      if (pipeline) return pipeline.query(statement);
      pipeline = required(pipelines.get(statement.values?.[0]));
      return {};
    }
    return { query, release() {}, on() {}, removeListener() {} };
  }

  const pool = Object.assign(new Pool(), { connect: async () => pretendConnection() });
  // The default format quotes source code in error messages.
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool), errorFormat: 'minimal' });

  function openClient(pipeline: Pipeline): Promise<Prisma.TransactionClient> {
    const number = String(++lastNumber);
    pipelines.set(number, pipeline);
    return new Promise((resolve, reject) => {
      const keepOpen = async (client: Prisma.TransactionClient) => {
        await client.$executeRaw`${number}`;
        resolve(client);
        await pipeline.ended;
      };
      prisma
        .$transaction(keepOpen, NO_LIMITS)
        .catch(reject)
        .finally(() => pipelines.delete(number));
    });
  }

  function transactionOn(pipeline: Pipeline): Transaction {
    let opened: Promise<Prisma.TransactionClient> | undefined;
    const call = async (model: string | undefined, method: string, given: unknown[]) => {
      const client = (await (opened ??= openClient(pipeline))) as unknown as Methods & Record<string, Methods>;
      return (model === undefined ? client : client[model])?.[method]?.(...given);
    };
    const own: Pick<Transaction, 'query' | 'queryLast' | 'defer'> = {
      query: async <Row>(statement: Statement) => (await pipeline.query(statement)).rows as Row[],
      queryLast: async <Row>(statement: Statement) => (await pipeline.queryLast(statement)).rows as Row[],
      defer: (...statements) => pipeline.defer(...statements),
    };
    return new Proxy(own as Transaction, {
      get(_, key) {
        if (key === 'query' || key === 'queryLast' || key === 'defer') return own[key];
        if (typeof key !== 'string' || key === 'then') return undefined;
        if (key.startsWith('$')) return (...given: unknown[]) => call(undefined, key, given);
        return new Proxy(
          {},
          {
            get:
              (_model, method: string) =>
              (...given: unknown[]) =>
                call(key, method, given),
          },
        );
      },
    });
  }

  return { transactionOn, close: () => prisma.$disconnect() };
}
