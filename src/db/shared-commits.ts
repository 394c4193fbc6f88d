/**
 * Transactions that are sent whole, in one trip, share a commit with those of the same tenant that come at the same
 * moment. Each still succeeds or fails by itself: a shared commit that the server refuses is sent again one by one.
 */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DatabaseError, type QueryResult } from 'pg';
import type { OpenSession, Scope, Session } from './session.js';
import type { Statement } from './trip.js';

const MOST_SHARING = 16;
/**
 * Together they lock rows in no order. Giving up long before PostgreSQL looks for deadlocks keeps them from causing
 * one, and one that has to wait from holding up the rest. The commit's own locks are waited for as ever.
 */
const IMPATIENT = { text: `SET LOCAL lock_timeout = '100ms'` };
const PATIENT = { text: 'SET LOCAL lock_timeout TO DEFAULT' };

interface Member {
  statements: Statement[];
  answered: Statement[];
  resolve(results: QueryResult[]): void;
  reject(error: unknown): void;
}

export class SharedCommits {
  /** By scope, the group that has yet to get a connection. */
  readonly #gathering = new Map<string, Member[]>();

  constructor(private readonly open: OpenSession) {}

  commit(scope: Scope, statements: Statement[], answered: Statement[]): Promise<QueryResult[]> {
    return new Promise((resolve, reject) => {
      const member = { statements, answered, resolve, reject };
      // A group has one isolation level.
      if (scope.snapshot) return void this.#send(scope, [member]);
      const joinable = this.#gathering.get(scope.key);
      if (joinable && joinable.length < MOST_SHARING) return void joinable.push(member);
      const group = [member];
      this.#gathering.set(scope.key, group);
      void nextTurn().then(() => this.#send(scope, group));
    });
  }

  async #send(scope: Scope, group: Member[]): Promise<void> {
    let session: Session | undefined;
    try {
      session = await this.open(scope).finally(() => {
        if (this.#gathering.get(scope.key) === group) this.#gathering.delete(scope.key);
      });
      const statements = group.flatMap((member) => member.statements);
      const results = await session.commit(
        group.length > 1 ? [IMPATIENT, ...statements, PATIENT] : statements,
        group.flatMap((member) => member.answered),
      );
      await session.close();
      for (const member of group) member.resolve(results.splice(0, member.answered.length));
    } catch (error) {
      const isUndone = (await session?.close()) && error instanceof DatabaseError;
      for (const member of group) {
        if (isUndone && group.length > 1) void this.#send(scope, [member]);
        else member.reject(error);
      }
    }
  }
}
