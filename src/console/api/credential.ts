import { useEffect, useSyncExternalStore } from 'react';

const KEY = 'weft.credential';

let held: string | null = null;

/** A session's token or a key. All tabs share it. */
export function readCredential(): string | null {
  return held ?? localStorage.getItem(KEY);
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

/** Meanwhile this tab stays as it is, even if its credential is refused, here or in another tab. */
export function useCredentialHeld(isHeld: boolean): void {
  useEffect(() => {
    if (!isHeld) return undefined;
    held = readCredential();
    return () => {
      held = null;
      dispatchEvent(new Event('storage'));
    };
  }, [isHeld]);
}

function watch(onChange: () => void): () => void {
  addEventListener('storage', onChange);
  return () => removeEventListener('storage', onChange);
}
