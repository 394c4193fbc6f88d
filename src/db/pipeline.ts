import type { QueryResult } from 'pg';
import { required } from '../base/required.js';
import type { OpenSession, Scope, Session } from './session.js';
import type { SharedCommits } from './shared-commits.js';
import type { Statement } from './trip.js';

/** Only guards against hangs: a busy machine must not fail a transaction. */
const LONGEST_MS = 300_000;

interface PipelineOptions {
  open: OpenSession;
  shared: SharedCommits;
  onQuery?: (sql: string) => void;
}

/**
 * The statements of one transaction, Prisma's too, in order. Those whose result nobody waits for travel with the next
 * one that is waited for. It takes a connection only then, and one that gets to its commit without may share another's.
 */
export class Pipeline {
  readonly ended: Promise<void>;
  #onEnd?: () => void;
  readonly #deferred: Statement[] = [];
  #session?: Promise<Session>;
  #last: Promise<unknown> = Promise.resolve();
  #committed?: Promise<QueryResult[]>;

  constructor(
    private readonly options: PipelineOptions,
    private readonly scope: Scope,
  ) {
    this.ended = new Promise((resolve) => (this.#onEnd = resolve));
  }

  /** Commits if `work` resolves. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    try {
      const value = await new Promise<T>((resolve, reject) => {
        timer = setTimeout(() => reject(new Error(`A transaction took more than ${LONGEST_MS} ms.`)), LONGEST_MS);
        Promise.resolve(work()).then(resolve, reject);
      });
      await (this.#committed ?? this.#commit([]));
      return value;
    } finally {
      clearTimeout(timer);
      this.#end();
      // If no connection could be had, this throws that error as it is, and not as Prisma has wrapped it.
      if (this.#session) await this.#inTurn((session) => session.close());
    }
  }

  defer(...statements: Statement[]): void {
    // The connection may be another tenant's by now.
    if (!this.#onEnd) throw new Error('The transaction has ended.');
    for (const statement of statements) this.options.onQuery?.(statement.text);
    this.#deferred.push(...statements);
  }

  async query(statement: Statement): Promise<QueryResult> {
    this.defer(statement);
    const statements = this.#deferred.splice(0);
    const mayBeSeveral = statement.rowMode && !statement.values?.length;
    return this.#inTurn(async (session) =>
      mayBeSeveral
        ? session.sendText(statements.slice(0, -1), statement)
        : required((await session.send(statements, [statement]))[0]),
    );
  }

  async queryLast(statement: Statement): Promise<QueryResult> {
    this.defer(statement);
    return required((await this.#commit([statement]))[0]);
  }

  #commit(answered: Statement[]): Promise<QueryResult[]> {
    this.#end();
    const statements = this.#deferred;
    if (this.#session) this.#committed = this.#inTurn((session) => session.commit(statements, answered));
    else if (statements.length > 0) this.#committed = this.options.shared.commit(this.scope, statements, answered);
    return this.#committed ?? Promise.resolve([]);
  }

  #end(): void {
    this.#onEnd?.();
    this.#onEnd = undefined;
  }

  #inTurn<T>(send: (session: Session) => Promise<T>): Promise<T> {
    this.#session ??= this.options.open(this.scope);
    const sent = Promise.all([this.#session, this.#last]).then(([session]) => send(session));
    this.#last = sent.catch(() => {});
    return sent;
  }
}
