import { useSearchParams } from 'react-router';

/** The address's search params, and a way to set some of them that keeps the rest. An empty value removes one. */
export function useParamsInUrl(options?: {
  replace: boolean;
}): [URLSearchParams, (changes: Record<string, string | null>) => void] {
  const [params, setParams] = useSearchParams();
  function change(changes: Record<string, string | null>) {
    // `params` lags behind the address until the router has rendered.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, options);
  }
  return [params, change];
}
