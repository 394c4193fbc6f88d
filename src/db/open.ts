import { PrismaPg } from '@prisma/adapter-pg';
import { escapeLiteral } from 'pg';
import type { Logger } from '../base/log.js';
import { collectEffects } from './after-commit.js';
import type { Backend } from './backend.js';
import type { Database, Transaction } from './database.js';
import { PrismaClient } from './generated/client.js';
import { migrate, readMigrations } from './migrate.js';
import { Topics } from './notify.js';
import { connectToServer } from './server.js';
import { admitSystem } from './system.js';
import { TENANT_ROLE, prepareTenantRole } from './tenant-role.js';
import { Turns } from './turns.js';

export type DatabaseLocation = { url: string; connections?: number } | { directory: string } | { memory: true };

interface DatabaseOptions {
  log: Logger;
  /** Called for each statement of each transaction. */
  onQuery?: (sql: string) => void;
}

// Only guards against hangs: a busy machine, or a long queue for a connection, must not fail a transaction.
const TRANSACTION_LIMITS = { maxWait: 120_000, timeout: 300_000 };

/** Opens the database and brings it up to date. */
export async function openDatabase(location: DatabaseLocation, options: DatabaseOptions): Promise<Database> {
  const topics = new Topics(options.log);
  const backend = await openBackend(location, topics, options.log);
  let switchesRole: boolean;
  try {
    await migrate(backend.pool, await readMigrations(), options.log);
    switchesRole = await prepareTenantRole(backend.pool);
  } catch (error) {
    await backend.close();
    throw error;
  }

  const prisma = createPrisma(backend, options);
  // Prisma's adapter reads and writes times as if the session were in UTC.
  const begin = `BEGIN; SET LOCAL TIME ZONE 'UTC'${switchesRole ? `; SET LOCAL ROLE ${TENANT_ROLE}` : ''}`;
  const turns = new Turns(backend.pool.options.max);
  const underWay = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  async function transact<T>(scope: string, work: (tx: Transaction) => Promise<T>): Promise<T> {
    if (closing) throw new Error('The database is closed.');
    let effects: (() => void)[] = [];
    const result = turns.take(scope, () =>
      prisma.$transaction(async (tx) => {
        await tx.$executeRawUnsafe(`${begin}; SET LOCAL ${scope}`);
        effects = collectEffects(tx);
        return work(tx);
      }, TRANSACTION_LIMITS),
    );
    underWay.add(result);
    const value = await result.finally(() => underWay.delete(result));
    for (const effect of effects) effect();
    return value;
  }

  async function close(): Promise<void> {
    await Promise.allSettled(underWay);
    await prisma.$disconnect();
    await backend.close();
  }

  const db: Database = {
    withTenant: (tenantId, work) => transact(`app.tenant = ${escapeLiteral(tenantId)}`, work),
    listen: (topic, listener) => Promise.resolve(topics.listen(topic, listener)),
    queuePool: backend.queuePool,
    embedded: !('url' in location),
    close: () => (closing ??= close()),
  };
  admitSystem(db, (work) => transact(`app.system = 'on'`, work));
  return db;
}

async function openBackend(location: DatabaseLocation, topics: Topics, log: Logger): Promise<Backend> {
  if ('url' in location) return connectToServer(location, topics, log);
  const { openEmbedded } = await import('./embedded/open-embedded.js');
  return openEmbedded('directory' in location ? location.directory : undefined, topics, log);
}

function createPrisma({ pool }: Backend, { onQuery }: DatabaseOptions): PrismaClient {
  // The default format quotes source code in error messages.
  const options = { adapter: new PrismaPg(pool), errorFormat: 'minimal' } as const;
  if (!onQuery) return new PrismaClient(options);
  const prisma = new PrismaClient({ ...options, log: [{ level: 'query', emit: 'event' }] });
  prisma.$on('query', ({ query }) => onQuery(query));
  return prisma;
}
