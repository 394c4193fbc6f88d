import { useLocation } from 'react-router';

/** A browser sends no fragment, so the token reaches no log and no `Referer`. */
export function tokenLink(page: 'join' | 'reset', tenant: string, token: string): string {
  return `${location.origin}/${page}?tenant=${tenant}#${token}`;
}

export function useTokenLink(): { tenant: string | null; token: string } {
  const { search, hash } = useLocation();
  return { tenant: new URLSearchParams(search).get('tenant'), token: hash.slice(1) };
}
