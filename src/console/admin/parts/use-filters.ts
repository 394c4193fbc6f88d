import { useParamsInUrl } from '../../ui/use-params-in-url.js';

/** The address's search params that have a value. A change adds nothing to the history. */
export function useFilters(): [Partial<Record<string, string>>, (changes: Record<string, string | null>) => void] {
  const [params, change] = useParamsInUrl({ replace: true });
  return [Object.fromEntries([...params].filter(([, value]) => value !== '')), change];
}
