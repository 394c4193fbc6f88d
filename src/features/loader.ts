import DataLoader from 'dataloader';
import { ensure } from '../base/ensure.js';
import type { Transaction } from '../db/database.js';
import type { RequestContext } from './context.js';

/**
 * Gathers the loads that one request makes at the same moment into one call of `fetch`, which answers in the order of
 * its keys. Nothing is remembered between batches, so nothing is stale after a mutation or late in a subscription.
 * A loader does not authorise: its keys come from rows that the actor was already allowed.
 */
export function defineLoader<Key, Value>(
  fetch: (ctx: RequestContext, tx: Transaction, keys: Key[]) => Promise<Value[]>,
): (ctx: RequestContext, key: Key) => Promise<Value> {
  const loaders = new WeakMap<RequestContext, DataLoader<Key, Value>>();

  function createLoader(ctx: RequestContext): DataLoader<Key, Value> {
    const loader = new DataLoader<Key, Value>((keys) => {
      // Unlike `cache: false`, this still asks only once for a key that is repeated within a batch.
      loader.clearAll();
      return ctx.transaction((tx) => fetch(ctx, tx, [...keys]));
    });
    return loader;
  }

  return (ctx, key) => ensure(loaders, ctx, () => createLoader(ctx)).load(key);
}

/** Puts rows that must exist in the order of their ids. */
export function inOrder<T extends { id: string }>(ids: string[], rows: T[]): T[] {
  const byId = new Map(rows.map((row) => [row.id, row]));
  return ids.map((id) => {
    const row = byId.get(id);
    if (!row) throw new Error(`The row ${id} is missing`);
    return row;
  });
}

/** The rows that have each of the keys, in the order of the keys. */
export function inGroups<T>(keys: string[], rows: T[], keyOf: (row: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const row of rows) ensure(groups, keyOf(row), () => []).push(row);
  return keys.map((key) => groups.get(key) ?? []);
}

export function byRun<T extends { runId: string }>(runIds: string[], rows: T[]): T[][] {
  return inGroups(runIds, rows, ({ runId }) => runId);
}
