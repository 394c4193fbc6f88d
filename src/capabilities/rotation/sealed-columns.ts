import type { PoolClient } from 'pg';
import { ownerOf } from '../registry/sealing.js';
import { keyIdIn } from '../secrets/vault.js';

export interface SealedRow {
  id: string;
  tenantId: string | null;
  kind: string;
  sealed: Uint8Array;
}

export interface SealedColumn {
  table: string;
  column: string;
  /** SQL for what the row is. */
  kind: string;
  ownerOf(row: SealedRow): string;
}

/** Wherever the database keeps what the vault sealed. */
export const SEALED_COLUMNS: SealedColumn[] = [
  { table: 'capabilities', column: 'secrets', kind: 'kind', ownerOf },
  { table: 'oidc_providers', column: 'sealed_secret', kind: `'single sign-on provider'`, ownerOf: ({ id }) => id },
];

/** The ids of the keys that the stored secrets need. */
export async function selectKeyIds(connection: PoolClient): Promise<string[]> {
  const each = SEALED_COLUMNS.map(
    ({ table, column }) => `SELECT DISTINCT ${keyIdIn(column)} AS id FROM ${table} WHERE ${column} IS NOT NULL`,
  );
  const { rows } = await connection.query<{ id: string }>(`${each.join(' UNION ')} ORDER BY id`);
  return rows.map(({ id }) => id);
}
