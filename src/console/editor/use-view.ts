import { useCallback, useEffect, useEffectEvent, useState } from 'react';
import { useLocation, useNavigate, useNavigationType } from 'react-router';

const KEYS = ['node', 'run', 'view', 'panel'] as const;

/** The editor's search params. `view` is `json` or null, and `panel` is `test`, `trace` or null for the settings. */
export type View = Record<(typeof KEYS)[number], string | null>;
export type Show = (change: Partial<View> | ((view: View) => Partial<View>)) => void;

function viewOf(search: string): View {
  const params = new URLSearchParams(search);
  return Object.fromEntries(KEYS.map((key) => [key, params.get(key)])) as View;
}

function searchOf(view: View): string {
  return String(new URLSearchParams(KEYS.flatMap((key) => (view[key] === null ? [] : [[key, view[key]]]))));
}

/** The address follows the state. The router's own changes come a render late, so a renamed node would lose its form. */
export function useView(): [View, Show] {
  const location = useLocation();
  const navigate = useNavigate();
  const isFromOutside = String(useNavigationType()) !== 'REPLACE';
  const [view, setView] = useState(() => viewOf(location.search));

  const [seen, setSeen] = useState(location);
  if (seen !== location) {
    setSeen(location);
    if (isFromOutside) setView(viewOf(location.search));
  }

  const writeAddress = useEffectEvent((search: string) => {
    if (search !== searchOf(viewOf(window.location.search))) void navigate({ search }, { replace: true });
  });
  const search = searchOf(view);
  useEffect(() => writeAddress(search), [search]);

  const show = useCallback<Show>(
    (change) => setView((last) => ({ ...last, ...(typeof change === 'function' ? change(last) : change) })),
    [],
  );
  return [view, show];
}
