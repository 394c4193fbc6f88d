import type { Json } from '../api/json.js';
import { type Path, valueAt, withValueAt } from '../ir/nodes.js';

/** One place in the IR: what is there, and how to change it. Changes in a row with one `control` are one step to undo. */
export interface Slot {
  at: Path;
  value: Json | undefined;
  set(this: void, value: Json | undefined, control?: string): void;
}

export function slotAt(slot: Slot, ...path: Path): Slot {
  return {
    at: [...slot.at, ...path],
    value: valueAt(slot.value, path),
    set: (value, control) => slot.set(withValueAt(slot.value, path, value), control),
  };
}

/** The same place, which is left out of the IR once its last key or item has gone. */
export function unsetWhenEmpty(slot: Slot): Slot {
  const isEmpty = (value: Json | undefined) => typeof value === 'object' && value && Object.keys(value).length === 0;
  return { ...slot, set: (value, control) => slot.set(isEmpty(value) ? undefined : value, control) };
}

export function pointerOf(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function isWithin(pointer: string, outer: string): boolean {
  return pointer === outer || pointer.startsWith(`${outer}/`);
}
