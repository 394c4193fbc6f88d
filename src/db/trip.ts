/**
 * Sends several statements in one message, and reads one answer. It costs a fifth of one statement through Prisma.
 *
 * - The server skips all that follow one that fails. Outside a transaction, the trip is one of its own.
 * - A statement is prepared once on each connection, so its text must come from a fixed few: values go in `values`.
 */
import {
  type Connection,
  type CustomTypesConfig,
  type FieldDef,
  type Pool,
  type PoolClient,
  type QueryResult,
  types,
} from 'pg';
import { prepareValue } from 'pg/lib/utils.js';
import { ensure } from '../base/ensure.js';

/** A kept plan suits the size that its tables had, and nothing else renews it before the next ANALYZE. */
const PLANS_KEPT_MS = 5000;

/** `Prisma.sql` makes one. */
export interface Statement {
  text: string;
  values?: unknown[];
  /** For one of Prisma's, which is planned each time and read as Prisma asks. */
  rowMode?: 'array';
  types?: CustomTypesConfig;
}

/** Policies are planned differently for the system, so each scope prepares its own. */
export type ScopeKind = 'tenant' | 'system' | 'queue';

interface TripOptions {
  kind: ScopeKind;
  /** The statements whose results are wanted, in their order. */
  answered: Statement[];
  /** Within a transaction that an earlier trip began. */
  midway?: boolean;
}

/** A pool and a connection both take a callback after a submittable, which their types leave out. */
interface Sender {
  query(trip: Trip, callback: NonNullable<Trip['callback']>): unknown;
}

interface Message {
  /** Empty for one that is not kept prepared. */
  name: string;
  text: string;
  values: ReturnType<typeof prepareValue>[];
  answered?: Statement;
}

const numbers = new Map<string, number>();
const connections = new WeakMap<Connection, { prepared: Set<string>; plannedAt: number }>();

export function sendTrip(
  sender: Pool | PoolClient,
  statements: Statement[],
  options: TripOptions,
): Promise<QueryResult[]> {
  return new Promise((resolve, reject) => {
    const trip = new Trip(statements, options);
    (sender as unknown as Sender).query(trip, (error, results = []) => (error ? reject(error) : resolve(results)));
  });
}

/** What `pg` calls a submittable. It sets `callback`, and calls the handlers. */
class Trip {
  callback?: (error: Error | null, results?: QueryResult[]) => void;
  readonly #messages: Message[];
  readonly #midway: boolean;
  readonly #results: QueryResult[] = [];
  #completed = 0;
  #fields: FieldDef[] = [];
  #parsers: ((text: string) => unknown)[] = [];
  #rows: object[] = [];

  constructor(statements: Statement[], { kind, answered, midway = false }: TripOptions) {
    this.#midway = midway;
    this.#messages = statements.map((statement) => {
      const { text, values = [], rowMode } = statement;
      return {
        name: rowMode ? '' : `${kind} ${ensure(numbers, text, () => numbers.size)}`,
        text,
        values: values.map((value) => prepareValue(value)),
        answered: answered.includes(statement) ? statement : undefined,
      };
    });
  }

  submit(connection: Connection): void {
    const known = ensure(connections, connection, () => ({
      prepared: new Set<string>(),
      plannedAt: performance.now(),
    }));
    if (!this.#midway && performance.now() - known.plannedAt > PLANS_KEPT_MS) {
      known.plannedAt = performance.now();
      // Not first: it counts as a query, and a BEGIN that follows one cannot choose its isolation level.
      this.#messages.splice(1, 0, { name: '', text: 'DISCARD PLANS', values: [] });
    }

    connection.stream.cork();
    for (const { name, text, values, answered } of this.#messages) {
      if (name === '' || !known.prepared.has(name)) {
        // A trip that failed may have prepared it.
        if (name !== '') connection.close({ type: 'S', name }, true);
        connection.parse({ name, text, types: [] }, true);
        known.prepared.add(name);
      }
      connection.bind({ statement: name, values }, true);
      if (answered) connection.describe({ type: 'P' }, true);
      connection.execute({}, true);
    }
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    const parsing = this.#answered?.types ?? types;
    this.#fields = fields;
    this.#parsers = fields.map(
      ({ dataTypeID }) => parsing.getTypeParser(dataTypeID, 'text') as (text: string) => unknown,
    );
  }

  handleDataRow({ fields: texts }: { fields: (string | null)[] }): void {
    if (!this.#answered) return;
    const values = texts.map((text, index) => (text === null ? null : this.#parsers[index]?.(text)));
    if (this.#answered.rowMode) return void this.#rows.push(values);
    const row: Record<string, unknown> = {};
    this.#fields.forEach(({ name }, index) => (row[name] = values[index]));
    this.#rows.push(row);
  }

  handleCommandComplete({ text }: { text: string }): void {
    if (this.#answered) {
      const [command = '', ...counts] = text.split(' ');
      const rowCount = Number(counts.at(-1)) || 0;
      this.#results.push({ command, rowCount, oid: 0, fields: this.#fields, rows: this.#rows });
      [this.#fields, this.#rows] = [[], []];
    }
    this.#completed++;
  }

  handleError(error: Error, connection: Connection): void {
    for (const { name } of this.#messages) connections.get(connection)?.prepared.delete(name);
    this.callback?.(error);
  }

  handleReadyForQuery(): void {
    this.callback?.(null, this.#results);
  }

  /** The statement that is being answered, if its result is wanted. */
  get #answered(): Statement | undefined {
    return this.#messages[this.#completed]?.answered;
  }
}
