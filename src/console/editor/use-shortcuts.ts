import { type HotkeyItem, useHotkeys } from '@mantine/hooks';
import type { DraftStore } from './draft-store.js';

/** What has an undo of its own, or hides what would be undone. */
const NOT_OURS = 'textarea, input:not([type=checkbox], [type=radio], [readonly]), [aria-modal=true]';

export function useShortcuts(store: DraftStore): void {
  const outsideText = (keys: string, act: () => void): HotkeyItem => [
    keys,
    (event) => {
      if (event.target instanceof Element && event.target.closest(NOT_OURS)) return;
      event.preventDefault();
      act();
    },
    { preventDefault: false },
  ];
  useHotkeys(
    [outsideText('mod+Z', store.undo), outsideText('mod+shift+Z', store.redo), outsideText('mod+Y', store.redo)],
    [],
  );
  useHotkeys([['mod+S', () => void store.flush()]], [], true);
}
