import type { Transaction } from '../../db/database.js';
import { SEALED_COLUMNS, type SealedColumn, type SealedRow } from './sealed-columns.js';
import { createVault, keyIdIn, keyIdOf } from '../secrets/vault.js';

const ROWS_AT_ONCE = 100;

export interface SecretKeys {
  secretKey: string;
  fallbackSecretKeys: string[];
}

/** Must see every tenant. */
type Transact = <T>(work: (tx: Transaction) => Promise<T>) => Promise<T>;

/**
 * Seals every stored secret under `secretKey`. Each row changes under its lock and in one commit, so Weft can go on
 * working, and after an interruption each is under one key or the other. `left` is what is still under another.
 */
export async function resealAll(transact: Transact, { secretKey, fallbackSecretKeys }: SecretKeys) {
  const vault = createVault(secretKey, fallbackSecretKeys);
  const selectStale = (tx: Transaction, { table, column, kind }: SealedColumn, rest: string, ...values: string[]) =>
    tx.$queryRawUnsafe<SealedRow[]>(
      `SELECT id, tenant_id AS "tenantId", ${kind} AS kind, ${column} AS sealed FROM ${table}
       WHERE ${keyIdIn(column)} <> $1 ${rest}`,
      keyIdOf(secretKey),
      ...values,
    );

  function tryReseal({ sealed }: SealedRow, owner: string) {
    try {
      return vault.seal(vault.open(sealed, owner), owner);
    } catch {
      return undefined;
    }
  }

  /** Gives the id of the last row that it looked at. */
  async function resealNext(tx: Transaction, place: SealedColumn, after: string) {
    const rows = await selectStale(tx, place, `AND id > $2 ORDER BY id LIMIT ${ROWS_AT_ONCE} FOR NO KEY UPDATE`, after);
    for (const row of rows) {
      const sealed = tryReseal(row, place.ownerOf(row));
      if (!sealed) continue;
      tx.defer({ text: `UPDATE ${place.table} SET ${place.column} = $1 WHERE id = $2`, values: [sealed, row.id] });
      resealed++;
    }
    return rows.at(-1)?.id;
  }

  let resealed = 0;
  let left: SealedRow[] = [];
  for (const place of SEALED_COLUMNS) {
    for (let after: string | undefined = ''; after !== undefined;) {
      const from: string = after;
      after = await transact((tx) => resealNext(tx, place, from));
    }
    left = left.concat(await transact((tx) => selectStale(tx, place, 'ORDER BY id')));
  }
  return { resealed, left };
}
