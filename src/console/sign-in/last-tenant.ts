const KEY = 'weft.tenant';

export const lastTenant = () => localStorage.getItem(KEY) ?? '';

export function rememberTenant(slug: string | null | undefined): void {
  if (slug) localStorage.setItem(KEY, slug);
}
