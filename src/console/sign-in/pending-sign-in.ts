const KEY = 'weft.single-sign-on';

/** What a tab keeps while it is away at the provider. */
interface Pending {
  ticket: string;
  from: string;
}

export function keepPending(pending: Pending): void {
  sessionStorage.setItem(KEY, JSON.stringify(pending));
}

export function takePending(): Pending | null {
  const kept = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return kept === null ? null : (JSON.parse(kept) as Pending);
}
