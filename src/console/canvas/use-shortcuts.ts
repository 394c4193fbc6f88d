import { useWindowEvent } from '@mantine/hooks';
import type { KeyboardEvent, RefObject } from 'react';
import type { Commands } from './commands.js';

interface Options {
  stage: RefObject<HTMLElement | null>;
  commands: Commands | undefined;
  /** The selected nodes as text, if there are any. */
  copy(this: void): string | undefined;
  selectAll(this: void): void;
  openExits(this: void): void;
}

/** Keys and the clipboard, while the focus is on the canvas. Gives the stage's `onKeyDown`. */
export function useShortcuts({ stage, commands, copy, selectAll, openExits }: Options) {
  const hasFocus = () => stage.current?.contains(document.activeElement) ?? false;

  function write(event: ClipboardEvent): boolean {
    const text = hasFocus() ? copy() : undefined;
    if (text === undefined) return false;
    event.preventDefault();
    event.clipboardData?.setData('text/plain', text);
    return true;
  }

  function remove() {
    // The focus would be lost with the node that has it.
    stage.current?.focus();
    commands?.remove();
  }

  useWindowEvent('copy', write);
  useWindowEvent('cut', (event) => write(event) && remove());
  useWindowEvent('paste', (event) => {
    if (!hasFocus() || !commands) return;
    event.preventDefault();
    commands.paste(event.clipboardData?.getData('text/plain') ?? '');
  });

  return (event: KeyboardEvent) => {
    const editing = { delete: remove, backspace: remove, 'mod+d': commands?.duplicate, c: openExits };
    const actions = new Map(Object.entries({ 'mod+a': selectAll, ...(commands && editing) }));
    const action = actions.get(`${event.ctrlKey || event.metaKey ? 'mod+' : ''}${event.key.toLowerCase()}`);
    if (!action || event.altKey || !hasFocus()) return;
    event.preventDefault();
    action();
  };
}
