import type { Transaction } from '../../db/database.js';

/** A foreign key whose rows cannot outlive the row that they name. Every name is quoted, ready for a statement. */
export interface Dependency {
  table: string;
  columns: string[];
  parent: string;
  parentColumns: string[];
  /** Every row of the table has such a parent. */
  required: boolean;
}

/** Read afresh each time, since a table of vectors can appear at any moment. */
export function selectDependencies(tx: Transaction): Promise<Dependency[]> {
  return tx.$queryRaw`
    SELECT conrelid::regclass::text AS table, confrelid::regclass::text AS parent,
      array_agg(quote_ident(own.attname) ORDER BY place) AS columns,
      array_agg(quote_ident(named.attname) ORDER BY place) AS "parentColumns",
      bool_and(own.attnotnull) AS required
    FROM pg_constraint
    CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY AS pair (own_number, named_number, place)
    JOIN pg_attribute own ON (own.attrelid, own.attnum) = (conrelid, own_number)
    JOIN pg_attribute named ON (named.attrelid, named.attnum) = (confrelid, named_number)
    WHERE contype = 'f' AND confdeltype IN ('a', 'r', 'c')
      AND connamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'tenants'::regclass)
    GROUP BY pg_constraint.oid, conrelid, confrelid ORDER BY 1, 2`;
}

/** Those that are confined to a tenant, which leaves out any table of someone else's in the same schema. */
export async function selectTenantTables(tx: Transaction): Promise<string[]> {
  const tables = await tx.$queryRaw<{ name: string }[]>`
    SELECT attrelid::regclass::text AS name FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE attname = 'tenant_id' AND relforcerowsecurity
      AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'tenants'::regclass)
    ORDER BY 1`;
  return tables.map(({ name }) => name);
}
