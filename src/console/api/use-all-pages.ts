import { useEffect } from 'react';
import type { Pages } from './use-pages.js';

/** Reads on to the last page, for as long as `isWanted`. */
export function useAllPages<Item>(pages: Pages<Item>, isWanted = true): Pages<Item> {
  const { more, loading, error } = pages;
  useEffect(() => {
    if (isWanted && !loading && error === undefined) more?.();
  }, [isWanted, more, loading, error]);
  return pages;
}
