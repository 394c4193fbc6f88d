import { Client, type ClientConfig, Pool, type PoolConfig, type QueryConfig, type QueryResult } from 'pg';
import type { Logger } from '../base/log.js';

const CONNECT_TIMEOUT_MS = 30_000;

/** The pool's own `connectionTimeoutMillis` would also limit the wait for a free connection. */
export class Connection extends Client {
  constructor(config?: ClientConfig) {
    super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    // A lost connection fails its statements, which is report enough. With no listener it would end the process too.
    this.on('error', () => {});
  }
}

export function createPool(config: PoolConfig, log: Logger): Pool {
  return new Pool({ ...config, Client: Connection })
    .on('connect', adaptToPrisma)
    .on('error', (error) => log.warn({ reason: error.message }, 'an idle database connection was lost'));
}

/** Amends two statements that Prisma's adapter sends by itself. Nothing else sends them in this form. */
function adaptToPrisma(connection: { query(config: QueryConfig, ...rest: unknown[]): Promise<QueryResult> }): void {
  const query = connection.query.bind(connection);
  connection.query = (config, ...rest) => {
    // `transact` sends BEGIN together with the transaction's scope, which saves a round trip.
    if (config.text === 'BEGIN')
      return Promise.resolve({ command: 'BEGIN', rowCount: 0, oid: 0, fields: [], rows: [] });
    if (config.text === 'COMMIT') return query(config).then(requireCommitted);
    return query(config, ...rest);
  };
}

/** After a failed statement PostgreSQL answers COMMIT by rolling back, without an error. */
function requireCommitted(result: QueryResult): QueryResult {
  if (result.command !== 'COMMIT') throw new Error('The transaction was rolled back, since a statement in it failed.');
  return result;
}
