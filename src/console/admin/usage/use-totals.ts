import { useEffect } from 'react';
import { usePages } from '../../api/use-pages.js';
import type { Reading } from '../../api/use-read.js';
import type { UsageDimension } from '../../generated/graphql.js';
import { type Period, TOTALS, type Total } from './measures.js';

/** All of them, since a part could be neither added up nor ranked. */
export function useTotals(period: Period, by: UsageDimension): Reading<Total[]> {
  const { more, data, ...reading } = usePages(TOTALS, { ...period, groupBy: [by] }, ({ usage }) => usage);
  const isIdle = !reading.loading && reading.error === undefined;
  useEffect(() => {
    if (isIdle) more?.();
  }, [more, isIdle]);
  return { ...reading, data: more ? undefined : data };
}
