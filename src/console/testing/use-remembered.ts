import { useState } from 'react';
import type { Json } from '../api/json.js';
import { useViewer } from '../shell/viewer.js';

/**
 * State that lasts as long as the tab, for this viewer alone. `stored` is the part of it that may be written down,
 * where Mantine's `useSessionStorage` would write all of it.
 */
export function useRemembered<Value extends Json>(
  name: string,
  initial: Value,
): [Value, (value: Value, stored?: Value) => void] {
  const key = `weft.${useViewer().principal.id}.${name}`;
  const recall = () => ({ key, value: (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? initial });
  const [state, setState] = useState(recall);
  if (state.key !== key) setState(recall());

  function remember(value: Value, stored = value) {
    setState({ key, value });
    try {
      sessionStorage.setItem(key, JSON.stringify(stored));
    } catch {
      // It is too large for the storage, where an older value must not stand in for it.
      sessionStorage.removeItem(key);
    }
  }
  return [state.value, remember];
}
