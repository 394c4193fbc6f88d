import type { Pool, PoolClient, QueryResult } from 'pg';
import { messageOf } from '../base/errors.js';
import { type ScopeKind, type Statement, sendTrip } from './trip.js';
import type { FairQueue } from './fair-queue.js';

/** Whose rows a transaction sees. */
export interface Scope {
  kind: ScopeKind;
  /** Equal for the same tenant. */
  key: string;
  /** All its statements see the same moment. */
  snapshot: boolean;
  /** BEGIN, and what confines it to those rows. */
  opening: Statement[];
}

/** No connection could be had, so nothing was sent. */
export class DatabaseUnreachable extends Error {
  constructor(cause: unknown) {
    super(`The database could not be reached: ${messageOf(cause)}`, { cause });
  }
}

export type OpenSession = (scope: Scope) => Promise<Session>;

export function sessionsOf(pool: Pool, queue: FairQueue): OpenSession {
  return (scope) =>
    new Promise((resolve, reject) => {
      const hold = async () => {
        const connection = await pool.connect();
        await new Promise<void>((onClosed) => resolve(new Session(connection, scope, onClosed)));
      };
      queue.take(scope.key, hold).catch((error: unknown) => reject(new DatabaseUnreachable(error)));
    });
}

/** One transaction on one connection. Call one method at a time, and end with `close`. */
export class Session {
  #state: 'new' | 'begun' | 'committed' = 'new';
  /** Nothing may follow a failure of the trip that begins it, since it could run outside any tenant's scope. */
  #failedToBegin?: { error: unknown };

  constructor(
    private readonly connection: PoolClient,
    private readonly scope: Scope,
    private readonly onClosed: () => void,
  ) {}

  /** Gives the results of those that are `answered`. */
  async send(statements: Statement[], answered: Statement[]): Promise<QueryResult[]> {
    if (this.#failedToBegin) throw this.#failedToBegin.error;
    const { kind, opening } = this.scope;
    const midway = this.#state === 'begun';
    try {
      const all = midway ? statements : [...opening, ...statements];
      const results = await sendTrip(this.connection, all, { kind, answered, midway });
      this.#state = 'begun';
      return results;
    } catch (error) {
      if (!midway) this.#failedToBegin = { error };
      throw error;
    }
  }

  /** For text that may be several statements, which only a message of its own can hold. */
  async sendText(before: Statement[], text: Statement): Promise<QueryResult> {
    if (before.length > 0 || this.#state === 'new') await this.send(before, []);
    return this.connection.query(text);
  }

  async commit(statements: Statement[], answered: Statement[]): Promise<QueryResult[]> {
    const commit = { text: 'COMMIT' };
    const results = await this.send([...statements, commit], [...answered, commit]);
    // After a failed statement PostgreSQL answers COMMIT by rolling back, without an error.
    if (results.pop()?.command !== 'COMMIT') {
      throw new Error('The transaction was rolled back, since a statement in it failed.');
    }
    this.#state = 'committed';
    return results;
  }

  /** Rolls back unless it has committed. False if the connection is lost, and with it the outcome of any commit. */
  async close(): Promise<boolean> {
    const isAlive = this.#state === 'committed' || (await this.connection.query('ROLLBACK').then(Boolean, () => false));
    this.connection.release(!isAlive);
    this.onClosed();
    return isAlive;
  }
}
