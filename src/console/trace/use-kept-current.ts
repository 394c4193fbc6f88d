import { useEffect, useRef } from 'react';
import type { Reading } from '../api/use-read.js';

/** Reads again once `revision` has changed, but never over a read that is under way, which might then never end. */
export function useKeptCurrent({ loading, reload }: Reading<unknown>, revision: unknown): void {
  const read = useRef(revision);
  useEffect(() => {
    if (loading || read.current === revision) return;
    read.current = revision;
    reload();
  }, [loading, reload, revision]);
}
