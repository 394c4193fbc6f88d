import { DatabaseError } from 'pg';
import { StepError } from '../../../base/errors.js';
import { type JsonObject, own } from '../../../base/json.js';
import { describeExcess } from '../../../base/json-size.js';
import type { Rows, Statement } from '../../../nodes/ports/connections.js';
import { parseQuery } from '../../../nodes/sql/parse-query.js';
import type { Endpoint } from '../../outbound/endpoint.js';
import { connectionFailure, excerpt } from '../../outbound/failures.js';
import { type Connection, invalidRequest, maxRowsOf } from '../connection.js';
import { execute } from './execute.js';
import { type SessionOptions, withSession } from './session.js';

const READ_ONLY = '25006';
/** A lost connection, a deadlock or a serialisation failure, too many connections, a lock timeout, a restart. */
const PASSING = /^(08(?!P01)|40001|40P01|53300|55P03|57P0)/;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** A statement that fails, for whatever reason, is never committed. On a read-only connection none ever is. */
export async function runQuery(
  connection: Connection<'POSTGRES'>,
  { query, parameters, timeoutMs }: Statement,
  options: SessionOptions,
): Promise<Rows> {
  const { endpoint, allowWrites = false } = connection;
  const { text, names, problem } = parseQuery(query);
  if (problem) throw invalidRequest(`the query ${problem}`);
  const values = names.map((name) => own(parameters, name) ?? null);

  try {
    return await withSession(connection, options, async (client) => {
      await client.query(begin(allowWrites, timeoutMs));
      const { rows, rowCount } = await execute(client, text, values, maxRowsOf(connection, options.limits));
      const excess = describeExcess({ rows, rowCount }, options.limits);
      if (excess) {
        throw new StepError('LIMIT_EXCEEDED', `The result of the query ${excess}.`, { hint: 'Select less.' });
      }
      await client.query(allowWrites ? 'COMMIT' : 'ROLLBACK');
      return { rows: endpoint.scrubber.result(rows) as JsonObject[], rowCount };
    });
  } catch (error) {
    options.signal.throwIfAborted();
    throw error instanceof DatabaseError ? refusal(endpoint, error) : connectionFailure(endpoint, error);
  }
}

/** Once a transaction has run a query, the server no longer lets it turn from read-only to read-write. */
function begin(allowWrites: boolean, timeoutMs: number): string {
  return `BEGIN ${allowWrites ? '' : 'READ ONLY'};
    SET LOCAL statement_timeout = ${Math.min(Math.ceil(timeoutMs) + 1000, LONGEST_TIMEOUT_MS)};
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL datestyle = iso;
    SET LOCAL intervalstyle = iso_8601;
    SET LOCAL bytea_output = hex;
    SET LOCAL extra_float_digits = 3;
    ${allowWrites ? '' : 'SELECT 1'}`;
}

function refusal(endpoint: Endpoint, { code = '', message, hint }: DatabaseError): StepError {
  const advice =
    code === READ_ONLY ? 'Ask a developer for a connection that allows writes.' : hint && excerpt(endpoint, hint);
  return new StepError('SQL_ERROR', `${endpoint.subject} answered: ${excerpt(endpoint, `${message} (${code})`)}.`, {
    hint: advice ?? 'Check the query and its parameters, or add an errorNext.',
    retryable: PASSING.test(code),
  });
}
