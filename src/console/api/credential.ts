import { useSyncExternalStore } from 'react';

const KEY = 'weft.credential';

/** A session's token or a key. All tabs share it. */
export function readCredential(): string | null {
  return localStorage.getItem(KEY);
}

let hasLeft = false;

/** Whoever signs in next may be someone else, and so is not taken back to this page. */
export function signOutHere(): void {
  hasLeft = true;
  setCredential(null);
}

export const hasSignedOutHere = () => hasLeft;

export function setCredential(credential: string | null): void {
  if (credential !== null) hasLeft = false;
  if (credential === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, credential);
  // The browser tells only the other tabs.
  dispatchEvent(new Event('storage'));
}

export function useCredential(): string | null {
  return useSyncExternalStore(watch, readCredential);
}

function watch(onChange: () => void): () => void {
  addEventListener('storage', onChange);
  return () => removeEventListener('storage', onChange);
}
