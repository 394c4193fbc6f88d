import { useSearchParams } from 'react-router';

/** The address's search params. An empty value removes one. */
export function useFilters(): [Partial<Record<string, string>>, (changes: Record<string, string | null>) => void] {
  const [params, setParams] = useSearchParams();
  function change(changes: Record<string, string | null>) {
    // From the address itself, which may be a change ahead of this render.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true });
  }
  return [Object.fromEntries([...params].filter(([, value]) => value !== '')), change];
}
