import { useCallback, useLayoutEffect, useRef } from 'react';

/**
 * A handler that stays the same function and calls the latest one. A new one would make every node draw again.
 * Mantine's `useCallbackRef` takes the latest only after the effects of children, such as React Flow's, have run.
 */
export function useStable<Args extends unknown[], Result>(handler: (...args: Args) => Result) {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...args: Args) => latest.current(...args), []);
}
