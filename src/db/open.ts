import type { Pool } from 'pg';
import type { Logger } from '../base/log.js';
import { collectEffects } from './after-commit.js';
import type { Backend } from './backend.js';
import type { Database, Transaction, TransactionOptions } from './database.js';
import { refuseMoved } from './embedded/data-directory.js';
import { migrate, readMigrations } from './migrate.js';
import { Topics } from './notify.js';
import { Pipeline } from './pipeline.js';
import { createPrisma } from './prisma.js';
import { connectToServer } from './server.js';
import { type Scope, sessionsOf } from './session.js';
import { SharedCommits } from './shared-commits.js';
import { admitSystem } from './system.js';
import { TENANT_ROLE, prepareTenantRole } from './tenant-role.js';
import { FairQueue } from './fair-queue.js';

export type DatabaseLocation = { url: string; connections?: number } | { directory: string } | { memory: true };

interface DatabaseOptions {
  log: Logger;
  /** Called for each statement of each transaction. */
  onQuery?: (sql: string) => void;
  /** Takes the place of applying every migration. */
  upgrade?: (pool: Pool) => Promise<void>;
}

/** Opens the database and brings it up to date. */
export async function openDatabase(location: DatabaseLocation, options: DatabaseOptions): Promise<Database> {
  const topics = new Topics(options.log);
  const backend = await openBackend(location, options.log, topics);
  let switchesRole: boolean;
  try {
    if ('directory' in location) refuseMoved(location.directory);
    await (options.upgrade?.(backend.pool) ?? migrate(backend.pool, await readMigrations(), options.log));
    switchesRole = await prepareTenantRole(backend.pool);
  } catch (error) {
    await backend.close();
    throw error;
  }

  const prisma = createPrisma();
  const open = sessionsOf(backend.pool, new FairQueue(backend.pool.options.max));
  const parts = { open, shared: new SharedCommits(open), onQuery: options.onQuery };
  const underWay = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  /** The policies read the setting `app.tenant` or `app.system`. */
  function scopeOf(kind: 'tenant' | 'system', value: string, { snapshot = false }: TransactionOptions = {}): Scope {
    const role = switchesRole ? `, set_config('role', '${TENANT_ROLE}', true)` : '';
    // Prisma's adapter reads and writes times as if the session were in UTC.
    const enter = `SELECT set_config('TimeZone', 'UTC', true)${role}, set_config('app.${kind}', $1, true)`;
    const begin = snapshot ? 'BEGIN ISOLATION LEVEL REPEATABLE READ' : 'BEGIN';
    return { kind, key: `${kind} ${value}`, snapshot, opening: [{ text: begin }, { text: enter, values: [value] }] };
  }

  async function transact<T>(scope: Scope, work: (tx: Transaction) => Promise<T>): Promise<T> {
    if (closing) throw new Error('The database is closed.');
    const pipeline = new Pipeline(parts, scope);
    const tx = prisma.transactionOn(pipeline);
    const effects = collectEffects(tx);
    const result = pipeline.run(() => work(tx));
    underWay.add(result);
    const value = await result.finally(() => underWay.delete(result));
    for (const effect of effects) effect();
    return value;
  }

  async function close(): Promise<void> {
    await Promise.allSettled(underWay);
    await prisma.close();
    await backend.close();
  }

  const db: Database = {
    withTenant: (tenantId, work, how) => transact(scopeOf('tenant', tenantId, how), work),
    listen: (topic, listener) => Promise.resolve(topics.listen(topic, listener)),
    queuePool: backend.queuePool,
    embedded: !('url' in location),
    close: () => (closing ??= close()),
  };
  admitSystem(db, (work) => transact(scopeOf('system', 'on'), work));
  return db;
}

/** Only connects, whatever state the database is in. */
export async function openBackend(location: DatabaseLocation, log: Logger, topics = new Topics(log)): Promise<Backend> {
  if ('url' in location) return connectToServer(location, topics, log);
  const { openEmbedded } = await import('./embedded/open-embedded.js');
  return openEmbedded('directory' in location ? location.directory : undefined, topics, log);
}
