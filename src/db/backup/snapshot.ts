import { type Pool, type PoolClient, escapeIdentifier } from 'pg';
import { SCHEMA_LOCK } from '../migrate.js';
import { FOR_COPYING, type Rows, type Table, lockTables } from './catalogue.js';

const BATCH_ROWS = 500;
const BATCH_BYTES = 2 * 1024 * 1024;

/** A transaction that sees every tenant's rows as they were at one moment, and holds up nobody's work. */
export async function withSnapshot<T>(
  pool: Pool,
  work: (connection: PoolClient, tables: Table[]) => Promise<T>,
): Promise<T> {
  const connection = await pool.connect();
  try {
    // A table that a migration rewrote after the snapshot began would look empty. So none may be under way from before
    // the snapshot until the tables are locked. After that the schema's lock is let go, as every start of Weft takes it.
    await connection.query(`SET lock_timeout = 0; SELECT pg_advisory_lock_shared(${SCHEMA_LOCK})`);
    // Without the last two, a batch could be found by reading its whole table.
    await connection.query(`
      BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
      ${FOR_COPYING};
      SET LOCAL enable_seqscan = off;
      SET LOCAL jit = off`);
    const tables = await lockTables(connection, 'ACCESS SHARE');
    await connection.query(`SELECT pg_advisory_unlock_shared(${SCHEMA_LOCK})`);
    return await work(connection, tables);
  } finally {
    connection.release(true);
  }
}

/** A row may have ten bytes or fifty million, so their sizes are read first, and each batch is chosen to fit. */
export async function* readTable(connection: PoolClient, table: Table): AsyncGenerator<Rows> {
  const from = `FROM ${escapeIdentifier(table.name)}`;
  const columns = table.columns.map(({ name }) => name);
  const values = columns.map((name) => `${escapeIdentifier(name)}::text`);
  const sizes = table.columns.map(
    ({ name, sized }) => `coalesce(${sized ? 'octet_length' : 'pg_column_size'}(${escapeIdentifier(name)}), 0)`,
  );

  for await (const page of readPages<Sized>(connection, `SELECT ctid, ${sizes.join(' + ')} AS size ${from}`)) {
    for (const batch of fitBatches(page)) {
      const { rows } = await connection.query<Rows['rows'][number]>({
        text: `SELECT ${values.join(', ')} ${from} WHERE ctid = ANY ($1::tid[])`,
        values: [batch],
        rowMode: 'array',
      });
      yield { table: table.name, columns, rows };
    }
  }
}

/** The rows of a query, some hundreds at a time. One such query at once, inside a transaction. */
export async function* readPages<Row extends object>(connection: PoolClient, query: string): AsyncGenerator<Row[]> {
  await connection.query(`DECLARE pages NO SCROLL CURSOR FOR ${query}`);
  for (;;) {
    const { rows } = await connection.query<Row>(`FETCH ${BATCH_ROWS} FROM pages`);
    if (rows.length === 0) break;
    yield rows;
  }
  await connection.query('CLOSE pages');
}

interface Sized {
  ctid: string;
  size: number;
}

function* fitBatches(rows: Sized[]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const { ctid, size } of rows) {
    if (batch.length > 0 && bytes + size > BATCH_BYTES) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(ctid);
    bytes += size;
  }
  yield batch;
}
