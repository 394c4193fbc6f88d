import type { Pages } from '../../api/use-pages.js';

/** A list that has been read already, for `PagedTable`. */
export function asPages<Item>(data: Item[]): Pages<Item> {
  return { data, error: undefined, loading: false, reload() {} };
}
