import { useEffect } from 'react';
import type { Reading } from '../api/use-read.js';

const PAUSE_MS = 1500;

/** Reads again a moment after each read has ended, for as long as `isWanted`. */
export function usePolling({ loading, reload }: Reading<unknown>, isWanted: boolean): void {
  useEffect(() => {
    if (!isWanted || loading) return undefined;
    const timer = setInterval(() => document.hidden || reload(), PAUSE_MS);
    return () => clearInterval(timer);
  }, [isWanted, loading, reload]);
}
