import { type PoolClient, escapeIdentifier } from 'pg';

export interface Table {
  name: string;
  /** Without the generated ones. `sized` is true of a type whose length PostgreSQL knows without reading the value. */
  columns: { name: string; sized: boolean }[];
}

/** Each column's value as PostgreSQL prints it, which every version reads back exactly. */
export interface Rows {
  table: string;
  columns: string[];
  rows: (string | null)[][];
}

/** Every table of Weft's has forced row-level security, which tells it from any other that shares the schema. */
export const OWN_TABLES = `
  SELECT oid FROM pg_class
  WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema()) AND relforcerowsecurity`;

/** For a transaction that may take hours, and whose values must not depend on how a server is configured. */
export const FOR_COPYING = `
  SET LOCAL app.system = 'on';
  SET LOCAL idle_in_transaction_session_timeout = 0;
  SET LOCAL statement_timeout = 0;
  SET LOCAL TimeZone = 'UTC';
  SET LOCAL DateStyle = 'ISO';
  SET LOCAL IntervalStyle = 'postgres';
  SET LOCAL extra_float_digits = 3;
  SET LOCAL bytea_output = 'hex'`;

export async function listTables(connection: PoolClient): Promise<Table[]> {
  const { rows } = await connection.query<Table>(`
    SELECT relname AS name, json_agg(
        json_build_object('name', attname, 'sized', atttypid IN ('bytea'::regtype, 'text'::regtype)) ORDER BY attnum
      ) AS columns
    FROM pg_class JOIN pg_attribute ON attrelid = oid
    WHERE oid IN (${OWN_TABLES}) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY relname ORDER BY relname`);
  return rows;
}

export async function lockTables(connection: PoolClient, mode: 'ACCESS SHARE' | 'ACCESS EXCLUSIVE'): Promise<Table[]> {
  const tables = await listTables(connection);
  const names = tables.map(({ name }) => escapeIdentifier(name));
  if (names.length > 0) await connection.query(`LOCK ${names.join()} IN ${mode} MODE`);
  return tables;
}
