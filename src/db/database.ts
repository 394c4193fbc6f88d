/**
 * The database as the other folders see it, whether it is a server or embedded.
 *
 * - A `tx` sees one tenant's rows, by row-level security. `system.ts` is the only way to all of them.
 * - Its statements run in the order given, deferred ones too. Notifications and `afterCommit` wait for its commit.
 * - A transaction that throws may yet have committed, if the connection was lost before the answer came.
 *
 * From the top down: `prisma.ts` makes a `tx`, `pipeline.ts` orders its statements, `session.ts` gives them a
 * connection, and `trip.ts` sends several in one message.
 */
import type { Pool } from 'pg';
import type { Prisma } from './generated/client.js';
import type { Statement } from './trip.js';

export { Prisma } from './generated/client.js';
export type * from './generated/client.js';
export type { Statement };

/** Prisma's, and ways around it for the statements that every run makes. They prepare them: see `trip.ts`. */
export type Transaction = Prisma.TransactionClient & {
  query<Row>(this: void, statement: Statement): Promise<Row[]>;
  /** Commits in the same round trip. */
  queryLast<Row>(this: void, statement: Statement): Promise<Row[]>;
  /** Sends them with the next statement or with the commit, which fails if they do. */
  defer(...statements: Statement[]): void;
};

export interface TransactionOptions {
  /** All its statements see the same moment. */
  snapshot?: boolean;
}

/** Called with a notification's payload, or with `undefined` when some may have been missed: read again. */
export type Listener = (payload: string | undefined) => void;

export type TenantAccess = Pick<Database, 'withTenant'>;

export interface Database {
  /**
   * One transaction that sees and changes only this tenant's rows. It commits if `work` resolves.
   * The embedded database has one connection, so `work` must never wait for another transaction or an outside service.
   */
  withTenant<T>(tenantId: string, work: (tx: Transaction) => Promise<T>, options?: TransactionOptions): Promise<T>;
  /** Resolves, once listening, to the function that stops it. Sends no statement, so it is safe anywhere. */
  listen(topic: string, listener: Listener): Promise<() => void>;
  /** For the queue's own tables, outside row-level security. On a server, busy transactions cannot exhaust it. */
  readonly queuePool: Pool;
  readonly embedded: boolean;
  /** Lets the transactions under way finish first. */
  close(): Promise<void>;
}
