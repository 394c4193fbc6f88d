import { type PoolClient, escapeIdentifier } from 'pg';
import { FOR_COPYING, OWN_TABLES, type Rows, listTables, lockTables } from './catalogue.js';

/** Whose turn it is at periodic work. A worker writes it even in a database that nobody has used. */
const CHORES = 'chores';

/**
 * The statements that lift, and then put back, all that would judge or count a row as it arrives. What a trigger wrote
 * is in the backup already, and with no policy or foreign key in force the tables can come in any order.
 */
const RULES = `
  SELECT format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY, DISABLE TRIGGER USER', oid::regclass) AS lift,
    format('ALTER TABLE %1$s FORCE ROW LEVEL SECURITY, ENABLE TRIGGER USER; ANALYZE %1$s', oid::regclass) AS restore
  FROM (${OWN_TABLES}) own
  UNION ALL
  SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
  FROM pg_constraint WHERE contype = 'f' AND conrelid IN (${OWN_TABLES})`;

const ADVANCE_SEQUENCES = `
  SELECT format('SELECT setval(%L, max(%I)) FROM %s', sequence, attname, attrelid::regclass) AS advance
  FROM pg_attribute, pg_get_serial_sequence(attrelid::regclass::text, attname) sequence
  WHERE attrelid IN (${OWN_TABLES}) AND attnum > 0 AND NOT attisdropped AND sequence IS NOT NULL`;

export async function requireEmpty(connection: PoolClient): Promise<void> {
  for (const { name } of await listTables(connection)) {
    if (name === CHORES) continue;
    const { rowCount } = await connection.query(`SELECT FROM ${escapeIdentifier(name)} LIMIT 1`);
    if (rowCount) throw new Error(`The database is not empty: it has rows in ${name}. Restore into a new one.`);
  }
}

/** Lets `fill` insert rows into the empty tables, inside the caller's transaction. Nobody else can use them meanwhile. */
export async function whileLoading(connection: PoolClient, fill: () => Promise<void>): Promise<void> {
  await connection.query(FOR_COPYING);
  const { rows: sequences } = await connection.query<{ advance: string }>(ADVANCE_SEQUENCES);
  const { rows: rules } = await connection.query<{ lift: string; restore: string }>(RULES);
  await lockTables(connection, 'ACCESS EXCLUSIVE');
  await requireEmpty(connection);

  for (const { lift } of rules) await connection.query(lift);
  await connection.query(`DELETE FROM ${CHORES}`);
  await fill();
  for (const { advance } of sequences) await connection.query(advance);
  for (const { restore } of rules) await connection.query(restore);
}

/** Each parameter takes its column's type, so PostgreSQL reads the text back as it printed it. */
export async function insertRows(connection: PoolClient, { table, columns, rows }: Rows): Promise<void> {
  const tuples = rows.map((row, at) => `(${row.map((_, column) => `$${at * columns.length + column + 1}`).join()})`);
  await connection.query(
    `INSERT INTO ${escapeIdentifier(table)} (${columns.map(escapeIdentifier).join()})
     OVERRIDING SYSTEM VALUE VALUES ${tuples.join()}`,
    rows.flat(),
  );
}
